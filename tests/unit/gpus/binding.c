#include "spank/job/gpus/binding.h"

#include "common/slurm/step.h"
#include "common/util/memory.h"
#include "tests/unit/unit.h"

#define UNKNOWN UINT64_MAX
#define BOUND(first, count, rule, id)                                                              \
	"SLURM_STEP_GPUS=" first " SLURM_GPUS_ON_NODE=" count " SLURMD_TRES_BIND=" rule            \
	" SLURM_LOCALID=" id

enum { PLAIN = 0, TOPOLOGY = 1, NEW_SLURM = 2 };

static const struct {
	const char *variables;
	uint64_t step, of_job, expected;
	unsigned int site;
} rows[] = {
	{ "", 0, 0x3, 0, PLAIN },
	{ "SLURM_JOB_GPUS=1,3 SLURM_STEP_GPUS=0", STEP_BATCH, UNKNOWN, 0xa, PLAIN },
	{ "SLURM_JOB_GPUS=0,1 SLURM_STEP_GPUS=1 SLURM_GPUS_ON_NODE=1", 4, UNKNOWN, 0x2, PLAIN },
	{ "SLURM_STEP_GPUS=0,x", 0, 0x3, UNKNOWN, PLAIN },
	{ "SLURM_STEP_GPUS=64", 0, 0x3, UNKNOWN, PLAIN },
	/* A rule that an outer step left in the environment. */
	{ BOUND("2,3", "2", "gpu:per_task:1", "1"), 0, UNKNOWN, 0xc, PLAIN },

	{ BOUND("1", "2", "gpu:per_task:1", "0"), 5, UNKNOWN, 0x2, PLAIN },
	{ BOUND("1", "2", "gpu:per_task:1", "1"), 5, UNKNOWN, UNKNOWN, PLAIN },
	{ BOUND("1", "2", "gpu:per_task:1", "1"), 5, 0xa, 0x8, PLAIN },
	{ BOUND("0,1", "4", "gres/gpu:verbose,per_task:2+gres/nic:closest", "1"), 0, 0xf, 0xc,
	  PLAIN },
	{ BOUND("0", "2", "gpu:single:2", "3"), 0, 0x3, 0x2, PLAIN },
	{ BOUND("0", "2", "gpu:single:1", "2"), 0, 0x3, 0x1, PLAIN },
	{ BOUND("0", "2", "gpu:single:2", "5"), 0, 0x3, UNKNOWN, PLAIN },
	{ BOUND("4", "4", "gpu:map_gpu:3*2,0", "1"), 0, 0xf0, 0x80, PLAIN },
	{ BOUND("4", "4", "gres/gpu:map:3*2,0", "5"), 0, 0xf0, 0x10, PLAIN },
	{ BOUND("0,1", "4", "gres/gpu:mask:0x3,0xc", "1"), 0, 0xf, 0xc, PLAIN },
	{ BOUND("0", "2", "gpu:map_gpu:0*0", "1"), 0, 0x3, UNKNOWN, PLAIN },
	{ BOUND("0", "2", "gpu:closest", "0"), 0, 0x3, UNKNOWN, PLAIN },
	/* --gres-flags=allow-task-sharing */
	{ BOUND("1", "2", "gres/gpu:per_task:1", "1") " CUDA_VISIBLE_DEVICES=1", 0, 0xc, 0xc,
	  PLAIN },

	/* The step has two of the job's four. Earlier steps may have left a gap between them. */
	{ BOUND("0", "2", "gpu:per_task:1", "1"), 1, 0xf, 0x2, PLAIN },
	{ BOUND("0", "2", "gpu:per_task:1", "1"), 2, 0xf, UNKNOWN, PLAIN },
	{ BOUND("2", "2", "gpu:per_task:1", "1"), 2, 0xf, 0x8, PLAIN },
	{ BOUND("0", "2", "gpu:per_task:1", "1"), 0, 0xf, UNKNOWN, TOPOLOGY },

	{ BOUND("0", "2", "gpu:per_task:1", "1"), 0, 0x3, 0x2, TOPOLOGY },
	{ BOUND("0", "2", "gpu:per_task:1", "1"), 0, 0x3, 0x2, NEW_SLURM },
	{ BOUND("0", "2", "gpu:per_task:1", "0"), 0, 0x3, UNKNOWN, TOPOLOGY | NEW_SLURM },
	{ BOUND("0", "2", "gpu:single:1", "0"), 0, 0x3, UNKNOWN, TOPOLOGY },
	{ BOUND("0", "2", "gpu:map_gpu:1,0", "0"), 0, 0x3, 0x2, TOPOLOGY | NEW_SLURM },
};

START_TEST(gpus_follow_from_the_environment)
{
	AUTO_FREE char *variables = memory_format("%s", rows[_i].variables);
	AUTO_LIST struct list environment = { 0 };
	const bool job_is_known = rows[_i].of_job != UNKNOWN;

	for (char *rest = variables; rest;)
		list_add(&environment, "%s", strsep(&rest, " "));

	const struct gpus gpus = binding_gpus(&(struct binding_facts){
		.environment = &environment,
		.step = (uint32_t)rows[_i].step,
		.of_job = { .devices = job_is_known ? rows[_i].of_job : 0, .known = job_is_known },
		.has_topology = rows[_i].site & TOPOLOGY,
		.per_task_follows_cpus = rows[_i].site & NEW_SLURM });

	ck_assert_uint_eq(gpus.known ? gpus.devices : UNKNOWN, rows[_i].expected);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, gpus_follow_from_the_environment, rows);
}
