/* Each launcher's processes, with the variables that it gives them. */
#include "spank/job/ranks/rank_choice.h"

#include <string.h>

#include "common/slurm/step.h"
#include "common/util/memory.h"
#include "tests/unit/unit.h"

#define PROCESSES_MAX 6

#define TASK(n) "SLURM_PROCID=" #n " SLURM_LOCALID=0 "
#define RANK(n) "RANK=" #n " "
#define TORCH(n, local) RANK(n) "LOCAL_RANK=" #local " WORLD_SIZE=4 "
#define OPEN_MPI(n, local)                                                                         \
	"OMPI_COMM_WORLD_RANK=" #n " OMPI_COMM_WORLD_LOCAL_RANK=" #local " OMPI_COMM_WORLD_SIZE=8 "
#define HYDRA(n, local) "PMI_RANK=" #n " MPI_LOCALRANKID=" #local " PMI_SIZE=8 "
#define LIGHTNING(node, local)                                                                     \
	"NODE_RANK=" #node " LOCAL_RANK=" #local " WORLD_SIZE=6 SLURM_JOB_NUM_NODES=2 "

/* The pids count from 10. A process without a `rank` is none; else that is "RANK[/WORLD]". */
static const struct recorded {
	pid_t parent;
	const char *environment, *rank;
} rows[][PROCESSES_MAX] = {
	/* Two tasks, a child, and a daemon that has left its parent. */
	{ { 1, TASK(4) "SLURM_STEP_NUM_TASKS=6", "4/6" },
	  { 1, TASK(5), "5" },
	  { 10, TASK(4), NULL },
	  { 1, TASK(4), NULL } },
	/* A RANK that all have inherited from the submit host. */
	{ { 1, TASK(4) RANK(0), "4" }, { 1, TASK(5) RANK(0), "5" }, { 10, TASK(4) RANK(0), NULL } },
	/* torchrun or DeepSpeed, with a data loader; and with one worker. */
	{ { 1, TASK(1), NULL },
	  { 10, TASK(1) TORCH(2, 0), "2/4" },
	  { 10, TASK(1) TORCH(3, 1), "3/4" },
	  { 11, TASK(1) TORCH(2, 0), NULL } },
	{ { 1, TASK(1), NULL },
	  { 10, TASK(1) TORCH(1, 0), "1/4" },
	  { 11, TASK(1) TORCH(1, 0), NULL },
	  { 11, TASK(1) TORCH(9, 0), NULL } },
	/* A script around torchrun; and scripts that give it the node's number. */
	{ { 1, TASK(0), NULL },
	  { 10, TASK(0), NULL },
	  { 11, TASK(0) TORCH(0, 0), "0/4" },
	  { 11, TASK(0) TORCH(1, 1), "1/4" } },
	{ { 1, TASK(0), NULL },
	  { 10, TASK(0) RANK(0), NULL },
	  { 11, TASK(0) TORCH(0, 0), "0/4" },
	  { 11, TASK(0) TORCH(1, 1), "1/4" } },
	{ { 1, TASK(1) "NODE_RANK=1", NULL },
	  { 10, TASK(1) TORCH(2, 0) "NODE_RANK=1", "2/4" },
	  { 10, TASK(1) TORCH(3, 1) "NODE_RANK=1", "3/4" } },
	/* A launcher's helper, which has inherited the RANK of the first worker. */
	{ { 1, TASK(0) RANK(0), NULL },
	  { 10, TASK(0) RANK(0), "0" },
	  { 10, TASK(0) RANK(1), "1" },
	  { 10, TASK(0) RANK(0), NULL } },
	/* A script that exports RANK for its program. Its WORLD_SIZE may count anything. */
	{ { 1, TASK(3), NULL },
	  { 10, TASK(3) RANK(3) "WORLD_SIZE=32", "3" },
	  { 11, TASK(3) RANK(3), NULL } },
	/* A program that sets RANK for itself, and spawns data loaders. */
	{ { 1, TASK(3), "3" },
	  { 10, TASK(3) TORCH(3, 1), NULL },
	  { 10, TASK(3) TORCH(3, 1), NULL } },
	/* torch.multiprocessing.spawn, whose children have no variable. */
	{ { 1, TASK(0), "0" },
	  { 10, TASK(0) "WORLD_SIZE=2", NULL },
	  { 10, TASK(0) "WORLD_SIZE=2", NULL } },
	/* A batch script with mpirun, its srun, and its own node's ranks. */
	{ { 1, TASK(0), NULL },
	  { 10, TASK(0), NULL },
	  { 11, TASK(0), NULL },
	  { 11, TASK(0) OPEN_MPI(0, 0), "0/8" },
	  { 11, TASK(0) OPEN_MPI(1, 1), "1/8" } },
	/* mpirun with a torchrun on each node. */
	{ { 1, TASK(0), NULL },
	  { 10, TASK(0) OPEN_MPI(1, 0), NULL },
	  { 11, TASK(0) OPEN_MPI(1, 0) TORCH(2, 0), "2/4" },
	  { 11, TASK(0) OPEN_MPI(1, 0) TORCH(3, 1), "3/4" } },
	/* Hydra's proxy, whose ranks have the batch script's variables. */
	{ { 1, TASK(1), NULL },
	  { 10, TASK(0) HYDRA(2, 0), "2/8" },
	  { 10, TASK(0) HYDRA(3, 1), "3/8" } },
	/* srun --mpi=pmi2 has Hydra's variables, and is no Hydra. */
	{ { 1, TASK(2) "PMI_RANK=2 PMI_SIZE=4", "2" },
	  { 10, TASK(2) "PMI_RANK=2 PMI_SIZE=4", NULL } },
	/* Lightning under a script, with a spawned data loader. */
	{ { 1, TASK(0), NULL },
	  { 10, TASK(0), "0/6" },
	  { 11, TASK(0) LIGHTNING(0, 1), "1/6" },
	  { 11, TASK(0) LIGHTNING(0, 2), "2/6" },
	  { 11, TASK(0) LIGHTNING(0, 0), NULL } },
	/* On its second node, with an inherited RANK, and after its last rank has died. */
	{ { 1, TASK(1) RANK(1) "NODE_RANK=1", "3/6" },
	  { 10, TASK(1) RANK(1) LIGHTNING(1, 1), "4/6" } },
	/* A script that starts Lightning's ranks itself. */
	{ { 1, TASK(0), NULL },
	  { 10, TASK(0) LIGHTNING(0, 0), "0/6" },
	  { 10, TASK(0) LIGHTNING(0, 1), "1/6" } },
	/* A script that passes its task's local rank on. */
	{ { 1, "SLURM_PROCID=4 SLURM_LOCALID=1", "4" },
	  { 10, "SLURM_PROCID=4 SLURM_LOCALID=1 " LIGHTNING(1, 1), NULL } },
	/* The other ranks of a heterogeneous job are in other jobs. */
	{ { 1, TASK(0) "SLURM_STEP_NUM_TASKS=6 SLURM_HET_SIZE=2", "0" } },
	/* No environment. */
	{ { 1, "", NULL } },
};

static void add_record(struct rank_choice *choice, const struct recorded *recorded)
{
	const struct process process = { .pid = 10 + (pid_t)choice->count,
					 .parent = recorded->parent };
	AUTO_FREE char *text = memory_format("%s", recorded->environment);
	AUTO_LIST struct list environment = { 0 };

	for (char *rest = text; rest;)
		list_add(&environment, "%s", strsep(&rest, " "));
	rank_choice_add(choice, &process, launchers_parse(&environment));
}

START_TEST(ranks_are_tasks_or_a_launchers_children)
{
	const struct recorded *row = rows[_i];
	AUTO_RANK_CHOICE struct rank_choice choice = { 0 };

	while (row[choice.count].parent)
		add_record(&choice, &row[choice.count]);
	rank_choice_make(&choice);
	for (size_t i = 0; i < choice.count; i++) {
		const struct rank_number number = choice.items[i].chosen;
		AUTO_FREE char *rank = NULL;

		if (number.rank != RANK_NONE)
			memory_append(&rank, "%u", number.rank);
		if (number.world != RANK_NONE)
			memory_append(&rank, "/%u", number.world);
		ck_assert_str_eq(rank ? rank : "none", row[i].rank ? row[i].rank : "none");
	}
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, ranks_are_tasks_or_a_launchers_children, rows);
}
