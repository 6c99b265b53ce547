#include "signs.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "common/util/fd.h"
#include "common/util/list.h"
#include "common/util/memory.h"
#include "common/util/text.h"

#define BLANKS " \t\r\n"
#define COMMAND_ENDS "\n;|&"
#define QUOTES "\"'"
#define WORD_ENDS BLANKS COMMAND_ENDS QUOTES "`\\(){}[]<>,$="
#define DIRECTIVE "#SBATCH"

/* By these, Pyxis and Slurm take their container options. */
static const char *const variables[] = {
	"PYXIS_CONTAINER_IMAGE",
	"PYXIS_CONTAINER_NAME",
	"SLURM_CONTAINER",
	"SLURM_CONTAINER_ID",
	"SRUN_CONTAINER",
	"SRUN_CONTAINER_ID",
	"*_SLURM_SPANK_OPTION_*_container_image",
	"*_SLURM_SPANK_OPTION_*_container_name",
	NULL,
};

/* Other programs have options of these names too, so they count only on a line of Slurm's. */
static const char *const common_options[] = { "--container", "--container-name", "--container-id",
					      NULL };

static const struct runtime {
	const char *name;
	const char *verbs[5]; /* that run a container; none if the program itself does */
} runtimes[] = {
	{ "apptainer", { "exec", "run", "shell", "instance" } },
	{ "singularity", { "exec", "run", "shell", "instance" } },
	{ "enroot", { "start", "exec" } },
	{ "podman", { "run", "exec", "start" } },
	{ "podman-hpc", { "run", "exec", "start" } },
	{ "docker", { "run", "exec", "start" } },
	{ "crun", { "run", "exec", "start" } },
	{ "runc", { "run", "exec", "start" } },
	{ "sarus", { "run" } },
	{ "ch-run", { NULL } },
	{ "shifter", { NULL } },
};

struct scan {
	struct script_signs signs;
	bool is_past_directives;
	bool line_is_slurms; /* it runs srun, or is a directive */
	char quote;	     /* that is open on this line, or 0 */
	struct command {
		bool has_program;
		bool makes_other_job;
		const struct runtime *runtime;
	} command;
};

static bool matches_any(const char *word, const char *const *patterns)
{
	while (*patterns && fnmatch(*patterns, word, 0) != 0)
		patterns++;
	return *patterns;
}

/* In either case, so that $APPTAINER counts. */
static const struct runtime *find_runtime(const char *program)
{
	for (size_t i = 0; i < COUNT_OF(runtimes); i++)
		if (strcasecmp(program, runtimes[i].name) == 0)
			return &runtimes[i];
	return NULL;
}

static bool is_sign(const struct scan *scan, const char *word, bool is_assigned, bool is_value)
{
	const struct runtime *runtime = find_runtime(basename(word));
	const bool comes_first = !scan->command.has_program;

	if (matches_any(word, common_options))
		return scan->line_is_slurms || comes_first;
	return strcmp(word, "--container-image") == 0 ||
	       (is_assigned && matches_any(word, variables)) || (runtime && !runtime->verbs[0]) ||
	       (comes_first && !is_value && fnmatch("*/*.sif", word, 0) == 0);
}

static void take_word(struct scan *scan, const char *word, bool is_assigned, bool is_value)
{
	struct command *command = &scan->command;
	struct sign *sign = &scan->signs.container;
	const char *program = basename(word);

	if (command->makes_other_job)
		return;
	if (!*sign->text && command->runtime && matches_any(word, command->runtime->verbs))
		snprintf(sign->text, sizeof(sign->text), "%s %s", command->runtime->name, word);
	if (!*sign->text && is_sign(scan, word, is_assigned, is_value))
		snprintf(sign->text, sizeof(sign->text), "%s", program);
	if (find_runtime(program))
		command->runtime = find_runtime(program);
	if (strcasecmp(program, "srun") == 0) {
		scan->line_is_slurms = true;
		scan->signs.runs_srun = true;
	}
	if (*word == '-' || is_assigned || is_value || command->has_program)
		return;
	command->has_program = true;
	command->makes_other_job = strcmp(program, "sbatch") == 0;
}

static const char *scan_comment(struct scan *scan, const char *text)
{
	if (scan->is_past_directives || !text_after(text, DIRECTIVE))
		return strchrnul(text, '\n');
	scan->line_is_slurms = true;
	return text + strlen(DIRECTIVE);
}

/* Takes one character that is no part of a word, or a line's continuation. */
static const char *scan_mark(struct scan *scan, const char *text)
{
	if (*text == '\\' && text[1])
		return text + (text_after(text, "\\\r\n") ? 3 : 2);
	if (strchr(QUOTES, *text) && (!scan->quote || scan->quote == *text))
		scan->quote = (char)(scan->quote ? 0 : *text);
	if (strchr(COMMAND_ENDS, *text))
		scan->command = (struct command){ 0 };
	if (*text == '\n') {
		scan->line_is_slurms = false;
		scan->quote = 0;
	}
	return text + 1;
}

static bool follows_equals_sign(const char *word, const char *script)
{
	while (word > script && strchr(QUOTES "${", word[-1]))
		word--;
	return word > script && word[-1] == '=';
}

struct script_signs signs_in_script(const char *script)
{
	struct scan scan = { 0 };

	for (const char *next = script; *next;) {
		const size_t length = strcspn(next, WORD_ENDS);

		if (*next == '#' && !scan.quote &&
		    (next == script || strchr(BLANKS COMMAND_ENDS, next[-1]))) {
			next = scan_comment(&scan, next);
		} else if (length == 0) {
			next = scan_mark(&scan, next);
		} else {
			AUTO_FREE char *word = memory_format("%.*s", (int)length, next);

			scan.is_past_directives |= !scan.line_is_slurms || scan.signs.runs_srun;
			take_word(&scan, word, next[length] == '=',
				  follows_equals_sign(next, script));
			next += length;
		}
	}
	return scan.signs;
}

struct sign signs_in_command(pid_t pid)
{
	AUTO_FREE char *path = memory_format("/proc/%d/cmdline", pid);
	size_t length = 0;
	AUTO_FREE char *words = fd_read_path(AT_FDCWD, path, LIST_BYTES_MAX, &length);

	for (size_t i = 0; words && i < length; i++)
		if (words[i] == '\0')
			words[i] = ' ';
	return signs_in_script(words ? words : "").container;
}

struct sign signs_in_environment(char *const *environment)
{
	struct sign sign = { "" };

	for (; environment && *environment && !*sign.text; environment++) {
		const char *equals = strchrnul(*environment, '=');
		AUTO_FREE char *name =
			memory_format("%.*s", (int)(equals - *environment), *environment);

		if (*equals && equals[1] && matches_any(name, variables))
			snprintf(sign.text, sizeof(sign.text), "%s", name);
	}
	return sign;
}
