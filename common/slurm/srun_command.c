#include "common/slurm/srun_command.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/util/memory.h"
#include "common/util/variables.h"

/* The caller may be in a job, or have defaults for srun; neither is meant for this step. */
static void make_environment(struct list *environment)
{
	static const char *const options[] = { "SLURM_", "SLURMD_", "_SLURM_",
					       "SRUN_",	 "PYXIS_",  NULL };
	static const char *const kept[] = { "SLURM_CONF", "SLURM_CONF_SERVER" };

	list_add_all(environment, environ);
	variables_drop(environment, options);
	for (size_t i = 0; i < COUNT_OF(kept); i++)
		variables_set(environment, kept[i], getenv(kept[i]));
	/* So that the list is never NULL, which would mean ours. */
	variables_set(environment, "SLURM_EXPORT_ENV", "ALL");
}

/* What the job has on every one of the nodes. Returns false if some have more GPUs than that. */
static bool find_common_gres(struct gres *common, const struct jobs *jobs, const struct list *nodes)
{
	uint32_t most_gpus = 0;

	for (size_t i = 0; i < nodes->count; i++) {
		AUTO_GRES struct gres gres =
			cluster_gres_on(jobs, jobs->items->id, nodes->items[i]);

		if (gres_count_gpus(&gres) > most_gpus)
			most_gpus = gres_count_gpus(&gres);
		if (i == 0)
			*common = cluster_gres_on(jobs, jobs->items->id, nodes->items[i]);
		gres_keep_common(common, &gres);
	}
	return gres_count_gpus(common) == most_gpus;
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
		       const struct jobs *jobs, const struct list *nodes)
{
	if (request->gpus == LAUNCHER_NO_GPUS) {
		list_add(&command->argv, "--gres=none");
		return 1;
	}

	AUTO_GRES struct gres gres = { 0 };
	const bool is_even = find_common_gres(&gres, jobs, nodes);
	const uint64_t of_job = gres.gpus;
	const bool wants_these = request->gpus == LAUNCHER_THESE_GPUS && request->these.known;

	if (nodes->count == 1 && of_job)
		variables_set(&command->environment, JOB_GPUS_VARIABLE, gpus_text(of_job).text);
	if (!is_even || (wants_these && request->these.devices == 0))
		gres_drop_gpus(&gres);
	/*
	 * No count fits nodes that differ. But Slurm ignores a step's count for each socket, and
	 * then gives it all that the job has. As a variable, it draws no warning.
	 */
	if (!is_even)
		variables_set(&command->environment, "SLURM_GPUS_PER_SOCKET", "1");

	AUTO_FREE char *option = gres_option(&gres);

	if (*option || (is_even && of_job))
		list_add(&command->argv, "--gres=%s", *option ? option : "none");
	return wants_these ? bind_gpus(&command->argv, of_job, request->these.devices) : 1;
}

void srun_command_make(struct srun_command *command, const struct launcher_request *request,
		       const struct jobs *jobs)
{
	/* All that the job has on the node, shared with whatever uses it already. */
	static char *const fixed[] = { "srun",		"--overlap",	   "--whole",	 "--mem=0",
				       "--immediate=5", "--cpu-bind=none", "--mpi=none", "--quiet",
				       "--wait=0",	"--chdir=/",	   NULL };
	const struct job *job = jobs->items;
	struct list *argv = &command->argv;
	AUTO_LIST struct list nodes = { 0 };

	make_environment(&command->environment);
	cluster_list_nodes(&nodes, request->nodes);
	list_add_all(argv, fixed);
	if (request->cluster)
		list_add(argv, "--clusters=%s", request->cluster);
	/* srun takes a component only by way of its leader. */
	list_add(argv, "--jobid=%u", job->het_id ? job->het_id : job->id);
	if (job->het_id)
		list_add(argv, "--het-group=%u", job->het_offset);
	job_add_booking(argv, &job->booking);

	const size_t tasks_per_node = add_gres(command, request, jobs, &nodes);

	list_add(argv, "--nodelist=%s", request->nodes);
	list_add(argv, "--nodes=%zu", nodes.count);
	list_add(argv, "--ntasks=%zu", nodes.count * tasks_per_node);
	list_add(argv, "--ntasks-per-node=%zu", tasks_per_node);
	list_add(argv, "--job-name=%s", request->name);
	if (request->unbuffered)
		list_add(argv, "--unbuffered");
	list_add_all(argv, request->argv);
}

void srun_command_free(struct srun_command *command)
{
	list_free(&command->argv);
	list_free(&command->environment);
}
