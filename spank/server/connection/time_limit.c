#include "spank/server/connection/time_limit.h"

#include "common/slurm/job_news.h"
#include "common/util/clock.h"
#include "common/util/memory.h"
#include "common/util/time_left.h"
#include "spank/server/connection/sessions.h"

#define CONTROLLER_MS 2000
#define SLACK_MS 3000 /* Slurm counts whole seconds, by another clock */

static const int64_t warnings_ms[] = { 600000, 60000 };

/* Where the controller is silent, what it said before stands. */
static void ask(struct time_limit *limit, uint32_t job)
{
	const struct job_news news = job_news_ask(job, false, clock_now() + CONTROLLER_MS);

	if (news.is_known)
		limit->ends = news.seconds_left < 0 ? 0 : clock_now() + news.seconds_left * 1000;
}

/* The first warning that lies more than `margin` ahead. */
static int64_t next_warning(const struct time_limit *limit, int64_t margin)
{
	for (size_t i = 0; limit->ends && i < COUNT_OF(warnings_ms); i++)
		if (limit->ends - warnings_ms[i] > clock_now() + margin)
			return limit->ends - warnings_ms[i];
	return 0;
}

static int64_t seconds_left(const struct time_limit *limit)
{
	const int64_t left = (limit->ends - clock_now() + 500) / 1000;

	return limit->ends == 0 ? -1 : left > 0 ? left : 0;
}

int64_t time_limit_learn(struct time_limit *limit, const struct server *server, uint32_t step)
{
	limit->step = step;
	ask(limit, server->job);
	limit->warning_due = next_warning(limit, 0);
	return seconds_left(limit);
}

void time_limit_attend(struct time_limit *limit, const struct server *server)
{
	const uint32_t job = server->job;
	const int64_t expected = limit->ends;

	if (!limit->warning_due || clock_now() < limit->warning_due)
		return;
	ask(limit, job);
	limit->warning_due = next_warning(limit, SLACK_MS);
	if (!limit->ends || limit->ends > expected + SLACK_MS)
		return;

	AUTO_FREE char *text = memory_format(
		"job %u reaches its time limit in %s, and this session will end with it", job,
		time_left_text(seconds_left(limit)).text);

	sessions_tell_terminals(text);
}
