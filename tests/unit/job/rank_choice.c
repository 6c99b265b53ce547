#include "spank/job/ranks/rank_choice.h"

#include "common/slurm/step.h"
#include "tests/unit/unit.h"

#define NO RANK_NONE
#define PROCESSES_MAX 6

/* Each process is { pid, parent, SLURM_PROCID, RANK, LOCAL_RANK }. */
static const struct {
	struct rank_facts processes[PROCESSES_MAX];
	uint32_t ranks[PROCESSES_MAX];
} rows[] = {
	/* Two tasks, a child, and a daemon that has left its parent. */
	{ { { 10, 1, 4, NO, NO },
	    { 11, 1, 5, NO, NO },
	    { 12, 10, 4, NO, NO },
	    { 13, 1, 4, NO, NO } },
	  { 4, 5, NO, NO } },
	/* A RANK that all have inherited from the submit host. */
	{ { { 10, 1, 4, 0, NO }, { 11, 1, 5, 0, NO }, { 12, 10, 4, 0, NO } }, { 4, 5, NO } },
	/* torchrun, with a data loader; and with one worker. */
	{ { { 10, 1, 1, NO, NO }, { 11, 10, 1, 2, 0 }, { 12, 10, 1, 3, 1 }, { 13, 11, 1, 2, 0 } },
	  { NO, 2, 3, NO } },
	{ { { 10, 1, 1, NO, NO }, { 11, 10, 1, 1, 0 }, { 12, 11, 1, 1, 0 }, { 13, 11, 1, 9, 0 } },
	  { NO, 1, NO, NO } },
	/* A script around torchrun; and one that gives it the node's number as RANK. */
	{ { { 10, 1, 0, NO, NO }, { 11, 10, 0, NO, NO }, { 12, 11, 0, 0, 0 }, { 13, 11, 0, 1, 1 } },
	  { NO, NO, 0, 1 } },
	{ { { 10, 1, 0, NO, NO }, { 11, 10, 0, 0, NO }, { 12, 11, 0, 0, 0 }, { 13, 11, 0, 1, 1 } },
	  { NO, NO, 0, 1 } },
	/* A launcher's helper, which has inherited the RANK of the first worker. */
	{ { { 10, 1, 0, 0, NO }, { 11, 10, 0, 0, NO }, { 12, 10, 0, 1, NO }, { 13, 10, 0, 0, NO } },
	  { NO, 0, 1, NO } },
	/* A script that exports RANK for its program. */
	{ { { 10, 1, 3, NO, NO }, { 11, 10, 3, 3, NO }, { 12, 11, 3, 3, NO } }, { NO, 3, NO } },
	/* A program that sets RANK for itself, and spawns data loaders. */
	{ { { 10, 1, 3, NO, NO }, { 11, 10, 3, 3, 1 }, { 12, 10, 3, 3, 1 } }, { 3, NO, NO } },
	/* No environment. */
	{ { { 10, 1, NO, NO, NO } }, { NO } },
};

START_TEST(ranks_are_tasks_or_a_launchers_children)
{
	uint32_t ranks[PROCESSES_MAX];
	size_t count = 0;

	while (rows[_i].processes[count].pid)
		count++;
	rank_choice_make(ranks, rows[_i].processes, count);
	for (size_t i = 0; i < count; i++)
		ck_assert_uint_eq(ranks[i], rows[_i].ranks[i]);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, ranks_are_tasks_or_a_launchers_children, rows);
}
