#include "client_variables.h"

#include <string.h>
#include <unistd.h>

#include "common/slurm/cluster.h"
#include "common/slurm/guard.h"
#include "common/slurm/script_variables.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "common/variables/job_variables.h"
#include "helper/base/running.h"
#include "helper/base/status.h"

#define CONTROLLER_S 5

static bool agree(const struct list *one, const struct list *other, const char *name)
{
	const char *first = variables_get(one, name);
	const char *second = variables_get(other, name);

	return first && second && strcmp(first, second) == 0;
}

/* Whether the batch script ran this srun. One typed in a devssh session has another session id. */
static bool is_scripts_srun(pid_t pid, const struct list *its, const struct list *ours)
{
	const char *task = variables_get(its, "SLURM_TASK_PID");
	uint32_t script;

	return agree(its, ours, "SLURM_JOB_ID") && agree(its, ours, "SLURMD_NODENAME") &&
	       !job_variables_are_of_step(its) && task && text_to_number(task, &script) &&
	       getsid(pid) == getsid((pid_t)script);
}

/*
 * Reads the environment of the script's srun, since /proc shows what a script has exported only in
 * its children. `script` stays empty on the job's other nodes.
 */
static void find_script(struct list *script, const struct list *ours)
{
	AUTO_FREE uint32_t *sruns = NULL;
	const size_t count = running_find(&sruns, "srun");

	for (size_t i = 0; i < count && script->count == 0; i++)
		if (running_read_environment(script, sruns[i]) < 0 ||
		    !is_scripts_srun((pid_t)sruns[i], script, ours))
			list_free(script);
}

static int ask_controller(struct list *changes, const struct list *environment, uint32_t job,
			  struct error *err)
{
	AUTO_LIST struct list record = { 0 };
	struct cluster cluster;

	guard_arm(PROGRAM, CONTROLLER_S);
	cluster_open(&cluster);
	if (script_variables_load(&record, job, environment, err) < 0)
		return guard_explain(err);
	job_variables_as_record(changes, environment, &record);
	return 0;
}

static int find_changes(struct list *changes, bool for_step, struct error *err)
{
	AUTO_LIST struct list environment = { 0 };
	AUTO_LIST struct list script = { 0 };
	uint32_t job;

	list_add_all(&environment, environ);

	const char *job_text = variables_get(&environment, "SLURM_JOB_ID");
	const bool in_job =
		job_variables_name_own_job(&environment) && text_to_number(job_text, &job);
	const bool in_step = in_job && job_variables_are_of_step(&environment);

	if (in_step)
		find_script(&script, &environment);
	if (!for_step || !in_job)
		list_add(changes, JOB_VARIABLES_SESSION_OF);
	if (!for_step || !in_job)
		job_variables_as_login(changes, &environment, &script);
	else if (!in_step || script.count > 0)
		job_variables_as_script(changes, &environment, &script);
	else
		return ask_controller(changes, &environment, job, err);
	return 0;
}

enum status client_variables_run(struct invocation *call, struct error *err)
{
	const char *purpose = call->options.value;
	const bool for_step = strcmp(purpose, JOB_VARIABLES_FOR_STEP) == 0;
	AUTO_LIST struct list changes = { 0 };

	if (!for_step && strcmp(purpose, JOB_VARIABLES_FOR_JOB) != 0) {
		error_set(err, "--" JOB_VARIABLES_OPTION " is for the plugin's own use");
		return STATUS_FAILED;
	}
	if (find_changes(&changes, for_step, err) < 0)
		return STATUS_FAILED;
	for (size_t i = 0; i < changes.count; i++)
		fwrite(changes.items[i], 1, strlen(changes.items[i]) + 1, call->out);
	return STATUS_OK;
}
