#include "srun_command.h"

#include <inttypes.h>

#include "common/proto/node.h"
#include "common/slurm/cluster.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"

/*
 * The caller may be in a job, or have defaults for srun or for a plugin, which Slurm passes in
 * variables of its own. None is meant for this step.
 */
static void make_environment(struct list *environment, char *const *callers)
{
	static const char *const options[] = { "SLURM_", "SLURMD_", "_SLURM_", "SRUN_",
					       "SPANK_", "PYXIS_",  NULL };

	list_add_all(environment, callers);
	variables_drop(environment, options);
	for (char *const *item = callers; *item; item++)
		if (text_after(*item, "SLURM_CONF=") || text_after(*item, "SLURM_CONF_SERVER="))
			list_add(environment, "%s", *item);
	/* So that the list is never NULL, which would mean ours. */
	variables_set(environment, "SLURM_EXPORT_ENV", "ALL");
}

/* Slurm may refuse a count that any node of the job lacks, even one that the step does not use. */
void srun_facts_add_node(struct srun_facts *facts, const struct gres *gres)
{
	if (!facts->has_node)
		facts->common = *gres;
	facts->has_node = true;
	gres_keep_common(&facts->common, gres);
	if (gres_count_gpus(gres) > facts->most_gpus)
		facts->most_gpus = gres_count_gpus(gres);
}

/* Slurm before 26.05 binds no task that is alone on its node. Returns the tasks for each node. */
static size_t bind_gpus(struct list *argv, uint64_t of_job, uint64_t wanted)
{
	const uint64_t positions = gpus_positions(of_job, wanted);

	if (positions == 0 || positions == gpus_first(gpus_count(of_job)))
		return 1;
	list_add(argv, "--gpu-bind=mask_gpu:0x%" PRIx64, positions);
	list_add(argv, "--overcommit");
	return 2;
}

/*
 * With no --gres, a step asks for what its job asked for, which fits neither fewer nodes nor other
 * tasks. Returns the tasks for each node.
 */
static size_t add_gres(struct srun_command *command, const struct launcher_request *request,
		       const struct srun_facts *facts)
{
	if (request->gpus == LAUNCHER_NO_GPUS || facts->must_take_nothing) {
		list_add(&command->argv, "--gres=none");
		return 1;
	}

	const bool is_even = gres_count_gpus(&facts->common) == facts->most_gpus;
	const uint64_t of_job = facts->gpus_on_node;
	const bool wants_these = request->gpus == LAUNCHER_THESE_GPUS && request->these.known;
	const bool wants_none = wants_these && request->these.devices == 0;

	if (of_job)
		variables_set(&command->environment, JOB_GPUS_VARIABLE, gpus_text(of_job).text);
	/*
	 * No count fits nodes that differ. But Slurm ignores a step's count for each socket, and
	 * then gives it all that the job has. As a variable, it draws no warning.
	 */
	if (!is_even && !wants_none)
		variables_set(&command->environment, "SLURM_GPUS_PER_SOCKET", "1");

	AUTO_FREE char *option = gres_option(&facts->common, is_even && !wants_none);

	if (option || (wants_none && of_job))
		list_add(&command->argv, "--gres=%s", option ? option : "none");
	return wants_these ? bind_gpus(&command->argv, of_job, request->these.devices) : 1;
}

struct srun_command srun_command_make(const struct launcher_request *request,
				      const struct srun_facts *facts)
{
	static char *const beside_the_job[] = { "--overlap",	   "--mem=0",	 "--immediate=5",
						"--cpu-bind=none", "--mpi=none", NULL };
	/* Neither the site's settings nor a node that fails may kill the step's other tasks. */
	static char *const never_killed[] = { "--wait=0", "--kill-on-bad-exit=0", "--no-kill",
					      NULL };
	const struct job *job = facts->job;
	struct srun_command command = { 0 };
	struct list *argv = &command.argv;

	make_environment(&command.environment, facts->environment);
	list_add_all(argv, (char *const[]){ "srun", "--quiet", "--chdir=/", NULL });
	list_add_all(argv, beside_the_job);
	list_add_all(argv, never_killed);
	if (facts->knows_oom_kill_step)
		list_add(argv, "--oom-kill-step=0");
	/* For --exact --overcommit, Slurm counts no CPUs as used, and gives the task one core. */
	if (facts->must_take_nothing)
		list_add_all(argv, (char *const[]){ "--exact", "--overcommit", NULL });
	else
		list_add(argv, "--whole");
	if (cluster_elsewhere())
		list_add(argv, "--clusters=%s", cluster_elsewhere());
	/* srun takes a component only by way of its leader. */
	list_add(argv, "--jobid=%u", job->het_id ? job->het_id : job->id);
	if (job->het_id)
		list_add(argv, "--het-group=%u", job->het_offset);
	job_add_booking(argv, &job->booking);

	const size_t tasks_per_node = add_gres(&command, request, facts);

	list_add(argv, "--nodelist=%s", request->nodes);
	list_add(argv, "--nodes=%zu", facts->node_count);
	list_add(argv, "--ntasks=%zu", facts->node_count * tasks_per_node);
	list_add(argv, "--ntasks-per-node=%zu", tasks_per_node);
	list_add(argv, "--job-name=%s", request->name);
	if (request->unbuffered)
		list_add(argv, "--unbuffered");
	list_add(argv, "%s", NODE_PROGRAM);
	list_add(argv, "%s", request->verb);
	list_add(argv, "%u", request->job);
	list_add(argv, "%s", request->ranks_step ? request->ranks_step : NODE_NUMBERED_STEPS);
	list_add(argv, "--");
	list_add_all(argv, request->words);
	return command;
}

void srun_command_free(struct srun_command *command)
{
	list_free(&command->argv);
	list_free(&command->environment);
}
