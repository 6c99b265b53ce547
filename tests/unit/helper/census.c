#include "helper/connect/census.h"

#include "tests/unit/unit.h"

#define AUTO_CENSUS __attribute__((cleanup(census_free)))
#define RANKS_MAX 5
#define UNKNOWN "4294967295"

/* Each rank has the text of its NODE_RANK line: STEP PORT WORLD IS_TASK. */
static const struct {
	struct {
		uint32_t rank;
		const char *text;
	} ranks[RANKS_MAX];
	const char *missing;
	bool only_tasks;
} rows[] = {
	{ { { 1, "0 0 2 1" }, { 0, "0 52001 2 1" } }, .missing = NULL },
	{ { { 0, "0 0 4 1" }, { 3, "0 0 4 1" } },
	  .missing = "ranks 1-2 of 4 are missing from step 0" },
	/* One step does not make up for another. */
	{ { { 0, "0 0 2 1" }, { 1, "0 0 2 1" }, { 0, "1 0 2 1" } },
	  .missing = "rank 1 of 2 is missing from step 1" },
	/* A task that failed at once, and is held, has not told its step's size. */
	{ { { 0, "0 0 2 1" }, { 1, "0 52001 " UNKNOWN " 1" } }, .missing = NULL },
	{ { { 1, "0 52001 " UNKNOWN " 1" }, { 0, "0 0 3 1" } },
	  .missing = "rank 2 of 3 is missing from step 0" },
	{ { { 0, "0 0 2 1" }, { 1, "1 52001 " UNKNOWN " 1" } },
	  .missing = "rank 1 of 2 is missing from step 0" },
	/* mpirun's world spans two steps. */
	{ { { 0, "batch 0 2 0" }, { 1, "0 0 2 0" } }, .missing = NULL },
	{ { { 1, "0 0 2 0" } }, .missing = "rank 0 of 2 is missing" },
	{ { { 1, "0 0 2 0" } }, .only_tasks = true },
	/* A torchrun that has no workers stands for none of them. */
	{ { { 0, "0 0 4 0" }, { 1, "0 0 2 1" } }, .missing = "ranks 1-3 of 4 are missing" },
	/* A script that exports its task's number, and has yet to start its program. */
	{ { { 0, "0 0 2 0" }, { 1, "0 0 2 1" } }, .missing = NULL },
	{ { { 7, "0 0 " UNKNOWN " 0" }, { 0, "1 0 4000000000 0" } }, .missing = NULL },
	{ { { 9, "0 0 1 0" } }, .missing = "rank 0 of 1 is missing" },
};

START_TEST(missing_ranks_are_named)
{
	AUTO_CENSUS struct census census = { 0 };
	struct error err;

	for (size_t i = 0; rows[_i].ranks[i].text; i++)
		census_add(&census, "gpu07", rows[_i].ranks[i].rank, rows[_i].ranks[i].text);
	ck_assert_int_eq(census_find_missing(&census, rows[_i].only_tasks, &err),
			 rows[_i].missing ? -1 : 0);
	if (rows[_i].missing) {
		const struct error cause = error_cause(err);

		ck_assert_str_eq(cause.text, rows[_i].missing);
	}
}
END_TEST

START_TEST(launcher_without_workers_takes_no_number_of_theirs)
{
	AUTO_CENSUS struct census census = { 0 };

	census_add(&census, "gpu07", 0, "0 0 4 0");
	census_add(&census, "gpu08", 1, "0 0 2 1");
	census_add(&census, "gpu08", 1, "1 0 2 1");
	census_drop_idle_launchers(&census);
	ck_assert_uint_eq(census.count, 2);
	ck_assert_str_eq(census.items[0].node, "gpu07");
	ck_assert_uint_eq(census.items[1].step, 1);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, missing_ranks_are_named, rows);
	tcase_add_test(tests, launcher_without_workers_takes_no_number_of_theirs);
}
