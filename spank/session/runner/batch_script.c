#include "batch_script.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "spank/job/process/files.h"
#include "spank/session/session_directory.h"

/* Holds the link of under_name(). Each request has its own process, so one is enough. */
static int alias_directory = -1;

/* sbatch names the job after the file, which must be the name that the user gave. */
static char *under_name(const char *path, const char *name, uint32_t job)
{
	const struct session_directory wanted =
		session_directory_name(job, local_random_name().text);
	struct session_directory directory;

	if (strcmp(basename(path), name) != 0)
		alias_directory = session_directory_open(&wanted, &directory);
	if (alias_directory < 0 || symlinkat(path, alias_directory, name) < 0)
		return memory_format("%s", path);
	return memory_format("%s/%s", directory.path, name);
}

void batch_script_forget(void)
{
	session_directory_release(alias_directory);
}

static int open_inside(const char *word, const struct target *caller)
{
	AUTO_FREE char *directory = files_inside_path(caller->fds[TARGET_DIRECTORY]);
	AUTO_FREE char *path =
		memory_format("%s/%s", *word == '/' || !directory ? "" : directory, word);
	AUTO_CLOSE int found = files_open(caller->fds[TARGET_ROOT], path, O_PATH);
	struct stat st;

	return found >= 0 && fstat(found, &st) == 0 && S_ISREG(st.st_mode) ? fd_take(&found) : -1;
}

static bool has_interpreter(int file)
{
	AUTO_CLOSE int fd = open(fd_path(file).text, O_RDONLY | O_CLOEXEC);
	char start[2];

	return fd >= 0 && read(fd, start, sizeof(start)) == (ssize_t)sizeof(start) &&
	       memcmp(start, "#!", sizeof(start)) == 0;
}

/* Returns NULL if `word` names no file in the container, or is `doubtful` and names no script. */
static char *path_on_host(const char *word, bool doubtful, const struct command_request *request,
			  uint32_t job)
{
	const pid_t pid = request->caller;

	/* These are how bash and zsh name the pipe of <(...). */
	if (text_after(word, "/dev/fd/") || text_after(word, "/proc/self/fd/"))
		return memory_format("/proc/%d/fd/%s", pid, basename(word));

	AUTO_CLOSE int file = open_inside(word, &request->place);

	if (file < 0 || (doubtful && !has_interpreter(file)))
		return NULL;

	AUTO_FREE char *path = files_host_path(pid, file);
	/* With every link resolved, since an absolute one would lead out to the host. */
	AUTO_FREE char *inside = files_inside_path(file);

	if (!path && inside)
		path = memory_format("/proc/%d/root%s", pid, inside);
	return path ? under_name(path, basename(word), job) : NULL;
}

static bool may_take_next_word(const char *word)
{
	return word[0] == '-' && (word[1] == '-' ? word[2] && !strchr(word, '=') : true);
}

/* The options whose value may well name a script too. */
static bool takes_name_of_script(const char *word)
{
	static const char *const options[] = {
		"-J",	   "--job-name", "-o",	      "--output",      "-e",	 "--error", "-i",
		"--input", "--bbf",	 "--comment", "--export-file", "--wrap",
	};

	for (size_t i = 0; i < COUNT_OF(options); i++)
		if (strcmp(word, options[i]) == 0)
			return true;
	return false;
}

/*
 * A word after an option is its value or the script. Knowing for sure would take every option of
 * this release and of its plugins, so it counts as the script if it names a file that starts as one.
 */
void batch_script_find(struct command_request *request, uint32_t job)
{
	char **words = request->argv.items;

	for (size_t i = 1; words[i]; i++) {
		if (words[i][0] == '-' || takes_name_of_script(words[i - 1]))
			continue;

		const bool doubtful = may_take_next_word(words[i - 1]);
		char *script = path_on_host(words[i], doubtful, request, job);

		if (script) {
			free(words[i]);
			words[i] = script;
		}
		if (script || !doubtful)
			return;
	}
}
