#include "run_clock.h"

#include "common/util/clock.h"
#include "spank/job/process/processes.h"

#define TICK_MS 1000
#define LATE_MS 500

void run_clock_advance(struct run_clock *clock, pid_t task)
{
	const int64_t now = clock_now();
	struct process process;
	/* Without cgroups, Slurm suspends a job by stopping its tasks, and we run on. */
	const bool stopped = process_describe(&process, task) && process.state == 'T';

	if (!stopped && now - clock->read_at <= TICK_MS + LATE_MS)
		clock->now += now - clock->read_at;
	clock->read_at = now;
}

int64_t run_clock_wake(const struct run_clock *clock, int64_t due)
{
	return clock->read_at + clock_earlier(due - clock->now, TICK_MS);
}
