#include "slurm_tool.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "batch_script.h"
#include "common/proto/lend.h"
#include "common/proto/resolver.h"
#include "common/util/child.h"
#include "common/util/memory.h"
#include "common/util/search.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "common/variables/job_variables.h"
#include "config.h"
#include "spank/job/process/files.h"
#include "spank/session/land.h"

/* The PATH that the job was submitted with comes first: a site may have wrappers in it. */
static char *host_search_path(const struct job_context *job)
{
	AUTO_LIST struct list variables = { 0 };

	list_read(&variables, job->environment);

	const char *path = variables_get(&variables, "PATH");

	return memory_format("%s:" SLURM_BINDIR ":" BINDIR ":/usr/bin:/bin", path ? path : "");
}

/* A new job inherits this PATH and may run on the host, so it needs the host's directories too. */
static void merge_paths(struct list *environment, const char *host_path)
{
	AUTO_FREE char *merged = NULL;

	search_extend(&merged, variables_get(environment, "PATH"), LEND_IN_PATH);
	search_extend(&merged, host_path, LEND_IN_PATH);
	variables_set(environment, "PATH", merged);
}

/* Takes our hooks out. `srun --pty $SHELL` must name the real shell too, which other nodes have. */
static void drop_hooks(struct command_request *request)
{
	const char *shell = variables_get(&request->environment, "SHELL");
	AUTO_FREE char *hook = shell ? memory_format("%s", shell) : NULL;

	job_variables_drop_session(&request->environment);
	shell = variables_get(&request->environment, "SHELL");
	for (size_t i = 1; hook && shell && i < request->argv.count; i++) {
		if (strcmp(request->argv.items[i], hook) == 0) {
			free(request->argv.items[i]);
			request->argv.items[i] = memory_format("%s", shell);
		}
	}
}

static void bring_to_host(struct list *environment, const struct job_context *job,
			  const char *host_path)
{
	static const char *const of_the_session[] = { "_=", "LD_PRELOAD=", "LD_AUDIT=", NULL };
	/* Slurm would take these for options, and start this job's container again. */
	static const char *const of_plugins[] = { "_SLURM_SPANK_OPTION_",
						  "SLURM_SPANK__SLURM_SPANK_OPTION_", NULL };

	variables_drop(environment, of_the_session);
	variables_drop(environment, of_plugins);
	merge_paths(environment, host_path);
	variables_set(environment, "HOME", job->owner.home);
	variables_set(environment, "USER", job->owner.name);
	variables_set(environment, "LOGNAME", job->owner.name);
	variables_set(environment, "SLURM_CONF", getenv("SLURM_CONF"));
}

/* The plugin does this for the host's own commands, but the site may have no plugin. */
static void drop_task_variables(struct command_request *request, const char *purpose)
{
	struct list *environment = &request->environment;
	struct error err;

	if (!variables_get(environment, JOB_VARIABLES_MARK))
		return;

	AUTO_FREE char *changes =
		resolver_ask(JOB_VARIABLES_OPTION, purpose, environment->items, &err);

	if (!changes)
		text_print(request->fds[LEND_STDERR], JOB_VARIABLES_FAILURE, err.text);
	for (const char *change = changes; change && *change; change += strlen(change) + 1)
		job_variables_change(environment, change);
	variables_set(environment, JOB_VARIABLES_MARK, NULL);
}

static void enter_directory(const struct job_context *job, struct command_request *request)
{
	const char *name = request->argv.items[0];
	const int directory = request->place.fds[TARGET_DIRECTORY];
	AUTO_FREE char *on_host = files_host_path(request->caller, directory);
	AUTO_FREE char *inside = files_inside_path(directory);

	if (on_host && chdir(on_host) == 0) {
		variables_set(&request->environment, "PWD", on_host);
		return;
	}

	const char *instead = chdir(job->owner.home) == 0 || chdir("/") < 0 ? job->owner.home : "/";

	variables_set(&request->environment, "PWD", instead);
	if (strcmp(name, "sbatch") == 0 || strcmp(name, "srun") == 0)
		text_print(
			request->fds[LEND_STDERR],
			"devssh: this container's %s is not shared with the host, so %s runs in the host's %s",
			inside ? inside : "directory", name, instead);
}

pid_t slurm_tool_start(const struct job_context *job, struct command_request *request,
		       struct error *err)
{
	const char *name = request->argv.items[0];
	AUTO_FREE char *host_path = host_search_path(job);
	AUTO_FREE char *program = search_program(host_path, name);

	if (!job->settings.slurm_commands)
		return error_set(err, "this site sets slurm_commands=no; run %s on the login node",
				 name);
	if (!program)
		return error_set(err, "%s is not installed on %s; run it on the login node", name,
				 job->node);
	enter_directory(job, request);
	if (strcmp(name, "sbatch") == 0)
		batch_script_find(request, job->id);
	/* sbatch and srun pass their limits and umask on to the job. */
	land_take_limits(&request->place);
	drop_hooks(request);
	bring_to_host(&request->environment, job, host_path);
	if (strcmp(name, "sbatch") == 0)
		drop_task_variables(request, JOB_VARIABLES_FOR_JOB);
	else if (strcmp(name, "srun") == 0)
		drop_task_variables(request, JOB_VARIABLES_FOR_STEP);

	const struct child tool = {
		.program = program,
		.argv = request->argv.items,
		.environment = request->environment.items,
		.fds = { request->fds[LEND_STDIN], request->fds[LEND_STDOUT],
			 request->fds[LEND_STDERR] },
		.fd_count = LEND_STDERR + 1,
	};

	return child_start(&tool, err);
}
