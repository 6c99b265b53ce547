#include "launchers.h"

#include "common/slurm/step.h"
#include "common/util/text.h"
#include "common/util/variables.h"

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

struct rank_facts launchers_parse(const struct list *environment)
{
	struct rank_facts facts = { .nodes = variables_number(environment, "SLURM_JOB_NUM_NODES",
							      RANK_NONE) };
	const char *node = variables_get(environment, "SLURMD_NODENAME");
	/* Each part of a heterogeneous job is a job, and has only some of the world's ranks. */
	const bool is_part = variables_number(environment, "SLURM_HET_SIZE", 0) > 0;

	for (enum numbered_by by = 0; by < BY_COUNT; by++)
		facts.numbers[by] = (struct rank_number){
			variables_number(environment, variables[by].rank, RANK_NONE),
			variables_number(environment, variables[by].local_rank, RANK_NONE),
			is_part ? RANK_NONE :
				  variables_number(environment, variables[by].world, RANK_NONE),
			by
		};
	text_copy(facts.node, sizeof(facts.node), node ? node : "");
	return facts;
}

struct rank_facts launchers_read(pid_t pid)
{
	AUTO_LIST struct list environment = { 0 };

	/* A program that sets its title writes over the start of this, and may spare the rest. */
	process_read_list(&environment, pid, "environ");
	return launchers_parse(&environment);
}
