#include "request.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/proto/resolver.h"
#include "common/slurm/step.h"
#include "common/util/duration.h"
#include "common/util/memory.h"
#include "common/util/text.h"

/* Prefixes of variables: Slurm's two, and ours, whose SLURM_ lets it outlast --export=NONE. */
#define OF_STEP "_SLURM_SPANK_OPTION_devssh_"
#define OF_ALLOCATION "SLURM_SPANK_" OF_STEP
#define INHERITED "SLURM_DEVSSH_INHERITED_"
#define INHERITED_FROM INHERITED "FROM"
/* --devssh-keys as an absolute path, since the job may start in another directory. */
#define KEYS_PATH "SLURM_DEVSSH_KEYS"

static int on_option(int option, const char *value, int remote);

static struct spank_option options[OPTION_COUNT] = {
	{ "devssh", NULL, "Let me ssh into this job, and its container, as JOB.CLUSTER.", 0,
	  OPTION_DEVSSH, on_option },
	{ "devssh-keys", "FILE", "Also let in the public keys in FILE, as me.", 1, OPTION_KEYS,
	  on_option },
	{ "devssh-idle", "TIME",
	  "End the job once it has been idle for TIME (90s, 30m, 2h, never).", 1, OPTION_IDLE,
	  on_option },
	{ "devssh-hold", "TIME", "If a task fails, keep its container open for TIME.", 1,
	  OPTION_HOLD, on_option },
	{ "devssh-place", "host|container", "Where the job's plain name leads.", 1, OPTION_PLACE,
	  on_option },
};

static struct request request;
static bool keys_are_refused;

struct variable {
	char name[96];
};

static struct variable variable(const char *prefix, enum request_option option)
{
	struct variable out;

	snprintf(out.name, sizeof(out.name), "%s%s", prefix, options[option].name);
	for (char *dash; (dash = strchr(out.name, '-'));)
		*dash = '_';
	return out;
}

static void remember(enum request_option option, const char *value)
{
	request.made = true;
	if (options[option].has_arg && value) {
		free(request.values[option]);
		request.values[option] = strdup(value);
	}
}

static int check_keys(const char *path, struct error *err)
{
	const char *home = getenv("HOME");
	/* No shell expands a ~ after the option's =, or in an #SBATCH line. */
	const bool in_home = home && text_after(path, "~/");
	char expanded[PATH_MAX];
	char absolute[PATH_MAX];

	if (keys_are_refused)
		return error_set(
			err, "this site sets guest_keys=no; submit the job without that option");
	if (snprintf(expanded, sizeof(expanded), "%s%s", in_home ? home : "", path + in_home) >=
	    (int)sizeof(expanded))
		return error_set(err, "the path is too long; use a copy in your home");

	const bool exists = realpath(expanded, absolute);
	AUTO_FREE char *output =
		resolver_ask(READ_KEYS_OPTION, exists ? absolute : expanded, NULL, err);

	if (!output)
		return error_set(err, "%s: %s", path, err->text);
	if (exists)
		setenv(KEYS_PATH, absolute, 1);
	return 0;
}

static int check_value(enum request_option option, const char *value, struct error *err)
{
	if (option == OPTION_PLACE)
		return strcmp(value, "host") == 0 || strcmp(value, "container") == 0 ?
			       0 :
			       error_set(err, "bad place \"%.64s\"; use host or container", value);
	if (option == OPTION_IDLE && strcmp(value, "never") == 0)
		return 0;
	return option == OPTION_KEYS ? check_keys(value, err) :
				       duration_parse(&(uint32_t){ 0 }, value, err);
}

static int on_option(int option, const char *value, int remote)
{
	struct error err;

	/* On a node Slurm would only log a failure, so devsshd checks the value there. */
	if (remote) {
		remember((enum request_option)option, value);
		return 0;
	}
	if (!options[option].has_arg || check_value(option, value ? value : "", &err) == 0)
		return 0;
	text_print(STDERR_FILENO, "devssh: --%s: %s", options[option].name, err.text);
	return -1;
}

void request_register(spank_t spank)
{
	for (int option = 0; option < OPTION_COUNT; option++)
		spank_option_register(spank, &options[option]);
}

void request_refuse_keys(void)
{
	keys_are_refused = true;
}

void request_disinherit(void)
{
	const char *job = spank_context() == S_CTX_LOCAL ? getenv("SLURM_JOB_ID") : NULL;

	for (int option = 0; option < OPTION_COUNT; option++) {
		const struct variable of_allocation = variable(OF_ALLOCATION, option);
		const char *value = getenv(of_allocation.name);

		/* salloc has no step of its own, so each srun under it inherits its options. */
		if (value && job) {
			setenv(variable(INHERITED, option).name, value, 1);
			setenv(INHERITED_FROM, job, 1);
		}
		unsetenv(of_allocation.name);
		unsetenv(variable(OF_STEP, option).name);
	}
}

static void read_variables(spank_t spank, const char *prefix)
{
	char value[PATH_MAX];

	for (int option = 0; option < OPTION_COUNT; option++)
		if (!request.values[option] && spank_getenv(spank, variable(prefix, option).name,
							    value, sizeof(value)) == ESPANK_SUCCESS)
			remember(option, value);
}

static bool is_under_its_salloc(spank_t spank)
{
	char text[16];
	uint32_t allocation;
	uint32_t job;

	return spank_getenv(spank, INHERITED_FROM, text, sizeof(text)) == ESPANK_SUCCESS &&
	       text_to_number(text, &allocation) &&
	       spank_get_item(spank, S_JOB_ID, &job) == ESPANK_SUCCESS && job == allocation;
}

void request_collect(spank_t spank)
{
	uint32_t step = 0;
	char keys[PATH_MAX];

	spank_get_item(spank, S_JOB_STEPID, &step);
	if (step == STEP_BATCH) {
		/* Before Slurm 23.11, --export=NONE loses the step's own variable. */
		read_variables(spank, OF_ALLOCATION);
	} else if (is_under_its_salloc(spank)) {
		request.inherited = !request.made;
		read_variables(spank, INHERITED);
	}
	if (request.values[OPTION_KEYS] &&
	    spank_getenv(spank, KEYS_PATH, keys, sizeof(keys)) == ESPANK_SUCCESS)
		remember(OPTION_KEYS, keys);
}

const struct request *request_of_step(void)
{
	return &request;
}

void request_add_arguments(struct list *argv)
{
	for (int option = 0; option < OPTION_COUNT; option++)
		if (request.values[option])
			list_add(argv, "--%s=%s", options[option].name, request.values[option]);
}

void request_hide(spank_t spank)
{
	static const char *const prefixes[] = { OF_STEP, OF_ALLOCATION, INHERITED };

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		for (int option = 0; option < OPTION_COUNT; option++)
			spank_unsetenv(spank, variable(prefixes[i], option).name);
	spank_unsetenv(spank, INHERITED_FROM);
	spank_unsetenv(spank, KEYS_PATH);
}
