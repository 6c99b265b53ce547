#include "common/util/duration.h"

#include "tests/unit/unit.h"

static const struct {
	const char *text;
	uint32_t seconds;
	const char *written;
} good[] = {
	{ "1s", 1, "1s" },	 { "90s", 90, "90s" },	       { "120s", 120, "2m" },
	{ "30m", 1800, "30m" },	 { "090m", 5400, "90m" },      { "2h", 7200, "2h" },
	{ "48h", 172800, "2d" }, { "365d", 31536000, "365d" }, { "31536000s", 31536000, "365d" },
};

START_TEST(time_is_read_and_written_in_its_largest_unit)
{
	uint32_t seconds = 0;
	struct error err;

	ck_assert_int_eq(duration_parse(&seconds, good[_i].text, &err), 0);
	ck_assert_uint_eq(seconds, good[_i].seconds);

	const struct duration_text written = duration_text(seconds);

	ck_assert_str_eq(written.text, good[_i].written);
}
END_TEST

static const char *const bad[] = {
	"",    "90",   "s",	    "0s",     "-5m",	     "+5m",   " 5m",
	"5m ", "5 m",  "5M",	    "5min",   "1.5h",	     "1h30m", "1:30:00",
	"1w",  "366d", "31536001s", "49711d", "4294967297s",
};

START_TEST(bad_time_is_refused_with_an_example)
{
	uint32_t seconds = 7;
	struct error err;

	ck_assert_int_eq(duration_parse(&seconds, bad[_i], &err), -1);
	ck_assert_uint_eq(seconds, 7);
	ASSERT_CONTAINS(err.text, bad[_i]);
	ASSERT_CONTAINS(err.text, "90s, 30m or 2h");
}
END_TEST

START_TEST(no_time_is_written_in_seconds)
{
	const struct duration_text written = duration_text(0);

	ck_assert_str_eq(written.text, "0s");
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, time_is_read_and_written_in_its_largest_unit, good);
	ADD_TABLE(tests, bad_time_is_refused_with_an_example, bad);
	tcase_add_test(tests, no_time_is_written_in_seconds);
}
