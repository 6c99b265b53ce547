#include "common/launcher/srun_command.h"

#include "common/util/memory.h"
#include "common/util/variables.h"
#include "tests/unit/unit.h"

#define TWO "gpu:2(IDX:0-1)"
#define THESE(set) .gpus = LAUNCHER_THESE_GPUS, .these = { .devices = (set), .known = true }
#define ALL .gpus = LAUNCHER_ALL_GPUS

enum twist { PLAIN, TAKES_NOTHING, PER_SOCKET };

static const struct row {
	struct launcher_request request; /* on the first node */
	const char *details[2];
	const char *asked;
	const char *has, *lacks;
	enum twist twist;
} rows[] = {
	{ { ALL }, { "", "" }, "", " --whole ", "--gres", PLAIN },
	{ { ALL }, { TWO, TWO }, "", " --gres=gpu:2 ", "--gpu-bind", PLAIN },
	{ { .gpus = LAUNCHER_NO_GPUS }, { TWO, TWO }, "", " --gres=none ", "gpu:", PLAIN },
	{ { ALL }, { TWO, "gpu:1(IDX:3)" }, "", " --ntasks=1 ", "--gres", PER_SOCKET },
	{ { ALL },
	  { TWO ",nic:1(IDX:0)", "gpu:1(IDX:3),nic:1(IDX:1)" },
	  "",
	  " --gres=nic:1 ",
	  "gpu:",
	  PER_SOCKET },
	/* A type counts only if the job named it, and what has no index is no device. */
	{ { ALL },
	  { "gpu:a100:2(IDX:0,3),gpu:v100:1(IDX:1)" },
	  "gres:gpu:3",
	  "=gpu:3 ",
	  "a100",
	  PLAIN },
	{ { ALL },
	  { "gpu:a100:2(IDX:0,3),gpu:v100:1(IDX:1),tmp(CNT:9)" },
	  "gres:gpu:a100:2,gres:gpu:v100:1",
	  "=gpu:a100:2,gpu:v100:1 ",
	  "tmp:",
	  PLAIN },
	/* A mask counts the job's GPUs, not the node's. */
	{ { THESE(0x8) },
	  { "gpu:2(IDX:1,3)" },
	  "",
	  "mask_gpu:0x2 --overcommit ",
	  "--ntasks=1",
	  PLAIN },
	{ { THESE(0xa) }, { "gpu:2(IDX:1,3)" }, "", " --ntasks=1 ", "--gpu-bind", PLAIN },
	{ { THESE(0) }, { TWO, "gpu:1(IDX:3)" }, "", " --gres=none ", "--gpu-bind", PLAIN },
	{ { THESE(0) }, { TWO ",nic:1(IDX:0)" }, "", " --gres=nic:1 ", "gpu:", PLAIN },
	{ { .gpus = LAUNCHER_THESE_GPUS }, { TWO }, "", " --gres=gpu:2 ", "--gpu-bind", PLAIN },
	{ { ALL }, { TWO }, "", " --exact --overcommit ", "--whole", TAKES_NOTHING },
	{ { ALL }, { TWO }, "", " --gres=none ", "gpu:", TAKES_NOTHING },
};

static struct srun_command make(const struct row *row, char *const *environment)
{
	const struct gres first = gres_parse(row->details[0], row->asked);
	const struct gres second = gres_parse(row->details[1] ? row->details[1] : "", row->asked);
	struct srun_facts facts = { .job = &(struct job){ .id = 7,
							  .booking = { "", "", "", "", "" } },
				    .node_count = 1,
				    .gpus_on_node = first.gpus,
				    .must_take_nothing = row->twist == TAKES_NOTHING,
				    .environment = environment };
	struct launcher_request request = row->request;

	srun_facts_add_node(&facts, &first);
	if (row->details[1])
		srun_facts_add_node(&facts, &second);
	request.nodes = "gpu01";
	request.name = "devssh";
	request.verb = "serve";
	return srun_command_make(&request, &facts);
}

START_TEST(step_asks_for_what_the_job_has)
{
	AUTO_SRUN_COMMAND struct srun_command command = make(&rows[_i], (char *const[]){ NULL });
	AUTO_FREE char *line = memory_format("%s", "");

	for (size_t i = 0; i < command.argv.count; i++) {
		AUTO_FREE char *before = line;

		line = memory_format("%s %s", before, command.argv.items[i]);
	}
	ASSERT_CONTAINS(line, rows[_i].has);
	ck_assert_msg(!strstr(line, rows[_i].lacks), "\"%s\" is in \"%s\"", rows[_i].lacks, line);
	ck_assert((variables_get(&command.environment, "SLURM_GPUS_PER_SOCKET") != NULL) ==
		  (rows[_i].twist == PER_SOCKET));
}
END_TEST

START_TEST(callers_options_are_left_behind)
{
	AUTO_SRUN_COMMAND struct srun_command command =
		make(rows, (char *const[]){ "PYXIS_CONTAINER_IMAGE=a", "_SLURM_SPANK_OPTION_x_y=1",
					    "HOME=/h", "SLURM_SPANK__SLURM_SPANK_OPTION_x_y=1",
					    "SRUN_DEBUG=9", "SLURM_CONTAINER=/b", "SLURM_CONF=/c",
					    NULL });

	ck_assert_uint_eq(command.environment.count, 3);
	ck_assert_str_eq(variables_get(&command.environment, "HOME"), "/h");
	ck_assert_str_eq(variables_get(&command.environment, "SLURM_CONF"), "/c");
	ck_assert_str_eq(variables_get(&command.environment, "SLURM_EXPORT_ENV"), "ALL");
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, step_asks_for_what_the_job_has, rows);
	tcase_add_test(tests, callers_options_are_left_behind);
}
