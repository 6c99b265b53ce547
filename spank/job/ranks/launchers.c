#include "launchers.h"

#include <fcntl.h>
#include <string.h>

#include "common/slurm/step.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"

static const struct {
	const char *rank, *local_rank, *world;
} variables[BY_COUNT] = {
	[BY_SRUN] = { "SLURM_PROCID", "SLURM_LOCALID", "SLURM_STEP_NUM_TASKS" },
	/* Releases 4 and 5. */
	[BY_OPEN_MPI] = { "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK",
			  "OMPI_COMM_WORLD_SIZE" },
	/* MPICH's mpiexec. */
	[BY_HYDRA] = { "PMI_RANK", "MPI_LOCALRANKID", "PMI_SIZE" },
	/* torchrun and DeepSpeed. Accelerate runs one of those, or mpirun. */
	[BY_TORCH] = { "RANK", "LOCAL_RANK", "WORLD_SIZE" },
	/* Also Fabric. A node's first rank starts the others, and no variable holds a rank. */
	[BY_LIGHTNING] = { "NODE_RANK", "LOCAL_RANK", "WORLD_SIZE" },
};

/* A program that sets its title writes over the start of its environment, and may spare the rest. */
static const char *value_in(const char *bytes, size_t length, const char *name)
{
	for (const char *item = bytes; item < bytes + length; item += strlen(item) + 1) {
		const char *rest = text_after(item, name);

		if (rest && *rest == '=')
			return rest + 1;
	}
	return "";
}

static uint32_t number_in(const char *bytes, size_t length, const char *name)
{
	uint32_t number;

	return text_to_number(value_in(bytes, length, name), &number) ? number : RANK_NONE;
}

struct rank_facts launchers_parse(const char *environment, size_t length)
{
	struct rank_facts facts = { .nodes =
					    number_in(environment, length, "SLURM_JOB_NUM_NODES") };
	/* Each part of a heterogeneous job is a job, and has only some of the world's ranks. */
	const bool is_part = *value_in(environment, length, "SLURM_HET_SIZE");

	for (enum numbered_by by = 0; by < BY_COUNT; by++)
		facts.numbers[by] = (struct rank_number){
			number_in(environment, length, variables[by].rank),
			number_in(environment, length, variables[by].local_rank),
			is_part ? RANK_NONE : number_in(environment, length, variables[by].world),
			by
		};
	text_copy(facts.node, sizeof(facts.node), value_in(environment, length, "SLURMD_NODENAME"));
	return facts;
}

struct rank_facts launchers_read(const struct process *process)
{
	AUTO_CLOSE int fd = process_open(process->pid, "environ", O_RDONLY);
	size_t length = 0;
	AUTO_FREE char *bytes = fd < 0 ? NULL : fd_read_all(fd, LIST_BYTES_MAX, &length);
	struct rank_facts facts = launchers_parse(bytes ? bytes : "", bytes ? length : 0);

	facts.pid = process->pid;
	facts.parent = process->parent;
	return facts;
}
