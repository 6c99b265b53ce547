#include "common/slurm/step.h"

#include "common/slurm/cluster_nodes.h"
#include "common/util/memory.h"
#include "tests/unit/unit.h"

static const struct {
	const char *text;
	uint32_t step;
} good[] = {
	{ "0", 0 },
	{ "17", 17 },
	{ "4294967289", STEP_INTERACTIVE - 1 },
	{ "interactive", STEP_INTERACTIVE },
	{ "batch", STEP_BATCH },
	{ "extern", STEP_EXTERN },
};

START_TEST(step_is_read_and_written_alike)
{
	uint32_t step = 99;

	ck_assert(step_parse(&step, good[_i].text));
	ck_assert_uint_eq(step, good[_i].step);

	const struct step_text written = step_text(step);

	ck_assert_str_eq(written.text, good[_i].text);
}
END_TEST

static const char *const bad[] = {
	"", "-1", "+1", " 1", "1 ", "12.0", "Batch", "batch0", "bat", "4294967290", "4294967296",
};

START_TEST(bad_step_is_refused)
{
	uint32_t step = 99;

	ck_assert(!step_parse(&step, bad[_i]));
	ck_assert_uint_eq(step, 99);
}
END_TEST

static const struct {
	uint32_t newer, older;
} orders[] = { { 1, 0 }, { 10, 9 }, { 0, STEP_BATCH }, { 0, STEP_INTERACTIVE }, { 0, STEP_EXTERN } };

START_TEST(named_steps_come_first)
{
	ck_assert(step_is_newer(orders[_i].newer, orders[_i].older));
	ck_assert(!step_is_newer(orders[_i].older, orders[_i].newer));
	ck_assert(!step_is_newer(orders[_i].newer, orders[_i].newer));
}
END_TEST

static const struct {
	uint32_t numbers[6];
	size_t count;
	const char *text;
} ranges[] = {
	{ { 0 }, 0, "" },
	{ { 7 }, 1, "7" },
	{ { 7, 7 }, 2, "7" },
	{ { 7, 3, 0, 2, 1, 2 }, 6, "0-3,7" },
	{ { 100, 10, 99, 9, 1000 }, 5, "9-10,99-100,1000" },
};

START_TEST(ranks_are_written_as_sorted_ranges)
{
	AUTO_FREE char *text = cluster_ranges(ranges[_i].numbers, ranges[_i].count);

	ck_assert_str_eq(text, ranges[_i].text);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, ranks_are_written_as_sorted_ranges, ranges);
	ADD_TABLE(tests, step_is_read_and_written_alike, good);
	ADD_TABLE(tests, bad_step_is_refused, bad);
	ADD_TABLE(tests, named_steps_come_first, orders);
}
