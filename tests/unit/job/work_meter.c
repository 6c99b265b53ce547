#include "spank/job/usage/work_meter.h"

#include "tests/unit/unit.h"

#define HOUR_S 3600

/*
 * What is used in each second. The programs that only wait were measured as means over 17 minutes,
 * from /proc/PID/stat and /proc/PID/io, on a virtual AMD EPYC. CPU times are rounded up.
 */
static const struct {
	const char *name;
	uint64_t counts[USAGE_COUNT];
	bool is_work;
} loads[] = {
	{ "nothing", { 0 }, false },
	{ "openvscode-server 1.96, after a browser has left",
	  { [USAGE_CPU_MS] = 3, [USAGE_READ] = 900, [USAGE_WRITTEN] = 60 },
	  false },
	{ "the same, in its busiest 30 s",
	  { [USAGE_CPU_MS] = 9, [USAGE_READ] = 1000, [USAGE_WRITTEN] = 140 },
	  false },
	{ "JupyterLab 4.5 with a kernel, or TensorBoard 2.20", { [USAGE_CPU_MS] = 1 }, false },
	{ "tmux 3.3, with a command in its status line",
	  { [USAGE_CPU_MS] = 1, [USAGE_READ] = 1200, [USAGE_WRITTEN] = 13 },
	  false },
	{ "a loop of sleep 1", { [USAGE_CPU_MS] = 1, [USAGE_READ] = 7000 }, false },
	{ "a loop of sleep 0.1", { [USAGE_CPU_MS] = 11, [USAGE_READ] = 67000 }, true },
	{ "light computing", { [USAGE_CPU_MS] = 50 }, true },
	{ "a slow reader", { [USAGE_READ] = 32768 }, true },
	{ "a slow writer", { [USAGE_WRITTEN] = 1024 }, true },
	{ "a slow download", { [USAGE_TCP] = 200 }, true },
	{ "a hidden process that wakes", { [USAGE_UNSEEN_NS] = 1 }, true },
};

/* The result must not depend on how often the node is read. */
START_TEST(steady_load_is_told_at_any_interval)
{
	static const int intervals_s[] = { 1, 30, 1800 };

	for (size_t i = 0; i < COUNT_OF(intervals_s); i++) {
		struct work_meter meter = { 0 };
		struct usage usage = { 0 };
		bool worked = false;

		ck_assert(work_meter_add(&meter, &usage, 0));
		for (int64_t second = intervals_s[i]; second <= HOUR_S; second += intervals_s[i]) {
			for (int count = 0; count < USAGE_COUNT; count++)
				usage.counts[count] = loads[_i].counts[count] * (uint64_t)second;
			worked |= work_meter_add(&meter, &usage, second * 1000);
		}
		ck_assert_msg(worked == loads[_i].is_work, "%s, read every %d s", loads[_i].name,
			      intervals_s[i]);
	}
}
END_TEST

static const struct usage before = {
	.counts = { [USAGE_CPU_MS] = 9000, [USAGE_TCP] = 9000, [USAGE_ROOTS] = 1ULL << 60 }
};

static const struct {
	enum usage_count count;
	int32_t change;
	bool is_work;
} events[] = {
	{ USAGE_CPU_MS, 60, false },  /* a garbage collection */
	{ USAGE_CPU_MS, -20, false }, /* a child's time is rounded down as it is reaped */
	{ USAGE_CPU_MS, 1000, true },
	{ USAGE_CPU_MS, -9000, true }, /* a child that nobody waited for */
	{ USAGE_TCP, -9000, true },    /* a download has ended */
	{ USAGE_ROOTS, 1, true },
	{ USAGE_ROOTS, -1, true },
};

START_TEST(long_quiet_does_not_excuse_an_event_and_it_counts_once)
{
	struct work_meter meter = { 0 };
	struct usage after = before;
	const int64_t later = (int64_t)HOUR_S * 1000;

	after.counts[events[_i].count] += (uint64_t)events[_i].change;
	work_meter_add(&meter, &before, 0);
	ck_assert(!work_meter_add(&meter, &before, later));
	ck_assert_int_eq(work_meter_add(&meter, &after, later + 1000), events[_i].is_work);
	ck_assert(!work_meter_add(&meter, &after, later + 2000));
}
END_TEST

START_TEST(light_work_shows_soon_and_then_in_every_reading)
{
	struct work_meter meter = { 0 };
	struct usage usage = { 0 };

	for (int64_t second = 0; second < 10; second++) {
		usage.counts[USAGE_CPU_MS] += 50;

		const bool worked = work_meter_add(&meter, &usage, second * 1000);

		ck_assert(worked || second < 2);
	}
}
END_TEST

START_TEST(waiting_for_a_device_is_work)
{
	struct work_meter meter = { 0 };
	const struct usage usage = { .awaits_device = true };

	work_meter_add(&meter, &usage, 0);
	ck_assert(work_meter_add(&meter, &usage, 1000));
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, steady_load_is_told_at_any_interval, loads);
	ADD_TABLE(tests, long_quiet_does_not_excuse_an_event_and_it_counts_once, events);
	tcase_add_test(tests, light_work_shows_soon_and_then_in_every_reading);
	tcase_add_test(tests, waiting_for_a_device_is_work);
}
