#include "step_count.h"

#include <dlfcn.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <string.h>

#include "cluster.h"
#include "common/util/clock.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/worker.h"

extern slurm_conf_t slurm_conf;

/* From Slurm 23.11, the plugin that reads a credential calls what only libslurmfull exports. */
static void load_full_library(void)
{
	AUTO_FREE char *directories = memory_format("%s", text_or_empty(slurm_conf.plugindir));

	for (char *rest = directories; rest;) {
		AUTO_FREE char *path = memory_format("%s/libslurmfull.so", strsep(&rest, ":"));

		if (dlopen(path, RTLD_LAZY | RTLD_GLOBAL))
			return;
	}
}

struct next_step {
	const struct job *job;
	uint32_t id; /* STEP_NONE if it cannot be read */
};

/*
 * The controller tells a job's next step only in the credential that it makes for sbcast. That is
 * opaque, but in every release it starts with 8 or 16 bytes of other things, and then has three
 * numbers, of which the job's id is the first and the step's the last.
 */
static void read_next_step(void *data)
{
	struct next_step *next = data;
	const uint32_t leader = next->job->het_id ? next->job->het_id : next->job->id;
	slurm_selected_step_t selected = {
		.array_task_id = NO_VAL,
		.het_job_offset = next->job->het_id ? 0 : NO_VAL,
		.step_id = { .job_id = leader, .step_het_comp = NO_VAL, .step_id = NO_VAL }
	};
	job_sbcast_cred_msg_t *answer = NULL;
	uint32_t words[7];

	if (cluster_is_since(23, 11))
		load_full_library();
	if (slurm_sbcast_lookup(&selected, &answer) != SLURM_SUCCESS || !answer)
		return;
	memcpy(words, answer->sbcast_cred, sizeof(words));
	if (words[2] == leader)
		next->id = words[4];
	else if (words[4] == leader)
		next->id = words[6];
}

int step_count_used(uint32_t *used, const struct job *job, struct error *err)
{
	AUTO_STEPS struct steps steps = { 0 };
	struct next_step next = { job, STEP_NONE };

	/* In a worker, since libslurm exits if it cannot load the plugin that reads credentials. */
	worker_run(read_next_step, &next, sizeof(next), clock_now() + LOCAL_PEER_MS);
	*used = next.id;
	if (next.id != STEP_NONE)
		return 0;
	if (cluster_load_steps(&steps, job->id, err) < 0)
		return -1;
	*used = 0;
	for (size_t i = 0; i < steps.count; i++)
		if (!step_is_named(steps.items[i].id) && steps.items[i].id >= *used)
			*used = steps.items[i].id + 1;
	return 0;
}
