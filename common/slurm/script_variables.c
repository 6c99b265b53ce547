#include "script_variables.h"

#include <inttypes.h>
#include <slurm/slurm.h>
#include <string.h>

#include "cluster.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"

static void add_count(struct list *variables, const char *name, uint16_t count)
{
	if (count != 0 && count < NO_VAL16)
		list_add(variables, "%s=%u", name, count);
}

static void add_tasks(struct list *variables, const job_info_t *info)
{
	const size_t nodes = cluster_count_nodes(text_or_empty(info->nodes));
	const size_t per_node = info->ntasks_per_node < NO_VAL16 ? info->ntasks_per_node : 0;
	const size_t tasks = info->bitflags & JOB_NTASKS_SET ? info->num_tasks : per_node * nodes;

	list_add(variables, "SLURM_JOB_NODELIST=%s", text_or_empty(info->nodes));
	list_add(variables, "SLURM_NODELIST=%s", text_or_empty(info->nodes));
	list_add(variables, "SLURM_JOB_NUM_NODES=%zu", nodes);
	list_add(variables, "SLURM_NNODES=%zu", nodes);
	if (tasks > 0) {
		list_add(variables, "SLURM_NTASKS=%zu", tasks);
		list_add(variables, "SLURM_NPROCS=%zu", tasks);
	}
	add_count(variables, "SLURM_NTASKS_PER_NODE", info->ntasks_per_node);
	add_count(variables, "SLURM_NTASKS_PER_SOCKET", info->ntasks_per_socket);
	add_count(variables, "SLURM_NTASKS_PER_CORE", info->ntasks_per_core);
	add_count(variables, "SLURM_NTASKS_PER_GPU", info->ntasks_per_tres);
	add_count(variables, "SLURM_THREADS_PER_CORE", info->threads_per_core);
	if (info->bitflags & JOB_CPUS_SET)
		add_count(variables, "SLURM_CPUS_PER_TASK", info->cpus_per_task);
}

/*
 * Only those that the step has too: the record does not tell --gpus-per-node from --gres, nor a
 * site's default from an option. A step that asks for no GPUs gets what its job asked for.
 */
static void add_gpus(struct list *variables, const job_info_t *info, const struct list *of_step)
{
	const char *const requests[][2] = {
		{ "SLURM_GPUS", info->tres_per_job },
		{ "SLURM_GPUS_PER_NODE", info->tres_per_node },
		{ "SLURM_GPUS_PER_SOCKET", info->tres_per_socket },
		{ "SLURM_GPUS_PER_TASK", info->tres_per_task },
		{ "SLURM_CPUS_PER_GPU", info->cpus_per_tres },
		{ "SLURM_MEM_PER_GPU", info->mem_per_tres },
	};

	for (size_t i = 0; i < COUNT_OF(requests); i++) {
		/* As in gres:gpu:a100:2, or gres/gpu=2. */
		const char *gpu = strstr(text_or_empty(requests[i][1]), "gpu");

		if (!gpu || !gpu[3] || !variables_get(of_step, requests[i][0]))
			continue;
		gpu += strlen("gpu:");

		AUTO_FREE char *count = memory_format("%.*s", (int)strcspn(gpu, ","), gpu);
		char *equals = strchr(count, '=');

		if (equals)
			*equals = ':';
		list_add(variables, "%s=%s", requests[i][0], count);
	}
	if (info->tres_per_task && variables_get(of_step, "SLURM_TRES_PER_TASK"))
		list_add(variables, "SLURM_TRES_PER_TASK=%s", info->tres_per_task);
	if (info->tres_bind && variables_get(of_step, "SLURM_TRES_BIND"))
		list_add(variables, "SLURM_TRES_BIND=%s", info->tres_bind);
}

int script_variables_load(struct list *variables, uint32_t job, const struct list *of_step,
			  struct error *err)
{
	AUTO_JOBS struct jobs jobs = { 0 };

	if (cluster_load_any_job(&jobs, job, err) < 0)
		return -1;
	if (jobs.count == 0)
		return error_set(err, "it does not list the job");

	const job_info_t *info = jobs.items->record;
	const uint64_t memory = info->pn_min_memory & ~MEM_PER_CPU;

	list_add(variables, "SLURM_JOB_NAME=%s", jobs.items->name);
	if (memory > 0)
		list_add(variables, "SLURM_MEM_PER_%s=%" PRIu64,
			 info->pn_min_memory & MEM_PER_CPU ? "CPU" : "NODE", memory);
	add_tasks(variables, info);
	add_gpus(variables, info, of_step);
	return 0;
}
