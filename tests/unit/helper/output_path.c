#include "helper/find/output_path.h"

#include "common/util/memory.h"
#include "tests/unit/unit.h"

static const struct {
	const char *output, *errors;
	uint32_t array_id;
	const char *paths;
} patterns[] = {
	{ "", "", 0, "/work/slurm-12.out" },
	{ "", "", 10, "/work/slurm-10_2.out" },
	{ "/logs/%x-%j.log", "", 0, "/logs/box-12.log" },
	{ "%u/%N.%4j.%s", "", 0, "/work/alice/gpu07.0012.batch" },
	{ "100%%.%q%", "", 0, "/work/100%.%q%" },
	{ "a\\%j-%j", "", 0, "/work/a%j-%j" },
	{ "out", "/err.%A", 0, "/work/out and /err.12" },
	{ "both", "/work/both", 0, "/work/both" },
};

START_TEST(pattern_is_filled_in_as_slurm_does)
{
	const struct job job = { .id = 12,
				 .array_id = patterns[_i].array_id,
				 .array_task = 2,
				 .name = "box",
				 .batch_node = "gpu07",
				 .directory = "/work",
				 .output = patterns[_i].output,
				 .errors = patterns[_i].errors };
	AUTO_FREE char *paths = output_path_of(&job, "alice");

	ck_assert_str_eq(paths, patterns[_i].paths);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, pattern_is_filled_in_as_slurm_does, patterns);
}
