#include "time_limit.h"

#include "common/slurm/job_news.h"
#include "common/slurm/step.h"
#include "common/util/clock.h"
#include "common/util/memory.h"
#include "common/util/time_left.h"
#include "sessions.h"

#define SLACK_MS 3000		 /* Slurm counts whole seconds, by another clock */
#define BRIEF_CONNECTION_MS 2000 /* one that ends sooner costs the controller nothing */

static const int64_t warnings_ms[] = { 600000, 60000 };

/* Where the controller is silent, what it said before stands. */
static void ask(struct time_limit *limit, const struct server *server)
{
	const struct job_news news = job_news_ask_of_steps(
		server->job.id, server->job.step, limit->step, clock_now() + CONTROLLER_BRIEF_MS);

	limit->question_due = NEVER;
	if (!news.is_known)
		return;
	limit->ends = news.seconds_left < 0 ? NEVER : clock_now() + news.seconds_left * 1000;
	limit->limited_step = news.limited_step;
	if (news.limited_step != STEP_NONE && news.seconds_left > 0)
		limit->question_due = limit->ends;
}

/* The first warning that lies more than `margin` ahead. */
static int64_t next_warning(const struct time_limit *limit, int64_t margin)
{
	for (size_t i = 0; limit->ends != NEVER && i < COUNT_OF(warnings_ms); i++)
		if (limit->ends - warnings_ms[i] > clock_now() + margin)
			return limit->ends - warnings_ms[i];
	return NEVER;
}

static int64_t seconds_left(const struct time_limit *limit)
{
	const int64_t left = (limit->ends - clock_now() + 500) / 1000;

	return limit->ends == NEVER ? -1 : left > 0 ? left : 0;
}

struct time_limit time_limit_begin(const struct server *server, uint32_t step)
{
	struct time_limit limit = { NEVER, NEVER, NEVER, step, STEP_NONE };

	/* Slurm forgets another step as soon as it ends, so its limit must be known beforehand. */
	if (step != server->job.step && !step_is_named(step))
		limit.question_due = clock_now() + BRIEF_CONNECTION_MS;
	return limit;
}

int64_t time_limit_learn(struct time_limit *limit, const struct server *server)
{
	ask(limit, server);
	limit->warning_due = next_warning(limit, 0);
	return seconds_left(limit);
}

static void warn(const struct time_limit *limit, const struct server *server)
{
	AUTO_FREE char *step = memory_format("step %s of ", step_text(limit->limited_step).text);
	AUTO_FREE char *text = memory_format(
		"%sjob %u reaches its time limit in %s, and this session will end with it",
		limit->limited_step != STEP_NONE ? step : "", server->job.id,
		time_left_text(seconds_left(limit)).text);

	sessions_tell(TO_TERMINALS, text);
}

void time_limit_attend(struct time_limit *limit, const struct server *server)
{
	const int64_t expected = limit->ends;
	const bool warning_is_due = clock_now() >= limit->warning_due;

	if (!warning_is_due && clock_now() < limit->question_due)
		return;
	ask(limit, server);
	limit->warning_due = next_warning(limit, SLACK_MS);
	if (warning_is_due && limit->ends - SLACK_MS <= expected)
		warn(limit, server);
}

bool time_limit_has_ended_step(const struct time_limit *limit)
{
	/* Slurm's whole seconds may put our reckoning a second late. */
	return limit->limited_step != STEP_NONE && clock_now() >= limit->ends - 1000;
}
