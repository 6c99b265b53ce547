#include "wait.h"

#include <poll.h>
#include <stdarg.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/duration.h"
#include "common/util/memory.h"
#include "common/util/text.h"

#define SECOND_MS INT64_C(1000)

/* How long to wait for a server that is on its way. */
#define NO_SERVER_YET_MS 5000 /* without --wait, in a job or step that is new */
#define ATTACH_GRACE_MS 2000  /* the same, if an attach step can be started instead */

void waiter_begin(struct waiter *waiter, uint32_t limit_seconds)
{
	const int64_t now = clock_now();

	*waiter = (struct waiter){
		.limit_seconds = limit_seconds,
		.began = now,
		.deadline = limit_seconds ? now + limit_seconds * SECOND_MS : NEVER,
		.pause = RETRY_FIRST_MS,
	};
	progress_begin(&waiter->progress);
}

void waiter_end(struct waiter *waiter)
{
	progress_clear(&waiter->progress);
}

void waiter_look(const struct waiter *waiter, struct outcome *outcome,
		 const struct specifier *specifier)
{
	/* A lookup gets this long, even if the time limit comes sooner. */
	const int64_t soonest = clock_now() + CONTROLLER_BRIEF_MS;

	lookup_until(outcome, specifier, waiter->deadline > soonest ? waiter->deadline : soonest);
}

/* An editor gives up and tries again many times while a job is queued. Its attempts must end. */
static bool sleep_unless_deserted(const struct waiter *waiter, int64_t until)
{
	struct pollfd streams[] = { { .fd = STDOUT_FILENO },
				    { .fd = waiter->ends_with_stdin ? STDIN_FILENO : -1,
				      .events = POLLRDHUP } };

	return poll(streams, COUNT_OF(streams), clock_timeout(until)) <= 0;
}

bool waiter_pause(struct waiter *waiter, struct outcome *outcome, int64_t longest)
{
	/* The remedy is left out: it says to try again, which this wait does. */
	const struct error cause = error_cause(outcome->message);
	const int64_t pause = clock_earlier(waiter->pause, longest);
	int64_t now = clock_now();
	const int64_t until = clock_earlier(now + pause, waiter->deadline);

	if (now >= waiter->deadline) {
		outcome->status = STATUS_NOT_READY;
		error_set(&outcome->message,
			  "gave up after %s: %.600s; try again, or give --wait more time",
			  duration_text(waiter->limit_seconds).text, cause.text);
		return false;
	}
	for (; now < until; now = clock_now()) {
		const int64_t waited = now - waiter->began;

		progress_show(&waiter->progress, cause.text, waited / SECOND_MS);
		if (!sleep_unless_deserted(
			    waiter, clock_earlier(until, now + SECOND_MS - waited % SECOND_MS))) {
			outcome->status = STATUS_NOT_READY;
			error_set(&outcome->message,
				  "stopped waiting, as the client has gone: %.600s", cause.text);
			return false;
		}
	}
	waiter->pause = clock_back_off(pause, CONTROLLER_PAUSE_MS);
	return true;
}

void waiter_note(struct waiter *waiter, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *text = memory_vformat(format, arguments);
	va_end(arguments);
	progress_clear(&waiter->progress);
	text_print(STDERR_FILENO, PROGRAM ": %s", text);
}

/* An attach step finds a server that has not published yet, so little is lost by not waiting. */
static int64_t patience_before_attaching(const struct outcome *outcome)
{
	return outcome->tag_is_due ? ATTACH_GRACE_MS : 0;
}

static int64_t patience(const struct outcome *outcome, const struct specifier *specifier)
{
	if (outcome->finding == FOUND_STARTING || outcome->is_unscheduled)
		return STARTING_MS;
	if (specifier->may_attach)
		return patience_before_attaching(outcome);
	return outcome->finding == FOUND_NO_SERVER_YET ? NO_SERVER_YET_MS : 0;
}

void wait_briefly(struct outcome *outcome, const struct specifier *specifier)
{
	int64_t began = clock_now();
	int64_t pause = GLANCE_MS;

	lookup_once(outcome, specifier);
	for (;;) {
		const int64_t left = began + patience(outcome, specifier) - clock_now();

		if (left <= 0)
			return;
		clock_sleep(clock_earlier(pause, left));
		pause = clock_back_off(pause, BRIEF_PAUSE_MS);

		const bool was_unscheduled = outcome->is_unscheduled;

		lookup_once(outcome, specifier);
		/* A job that has just started gets all the time that a new one does. */
		if (was_unscheduled && !outcome->is_unscheduled) {
			began = clock_now();
			pause = GLANCE_MS;
		}
	}
}

void wait_patiently(struct outcome *outcome, const struct specifier *specifier,
		    struct waiter *waiter)
{
	enum finding before = FOUND_SERVER;
	int64_t server_due = NEVER;
	int64_t longest;

	do {
		waiter_look(waiter, outcome, specifier);

		const enum finding finding = outcome->finding;

		if (finding != before)
			waiter->pause = RETRY_FIRST_MS;
		before = finding;
		longest = finding == FOUND_STARTING ? RUNNING_PAUSE_MS : CONTROLLER_PAUSE_MS;
		if (lookup_lacks_server(finding)) {
			const int64_t grace = specifier->may_attach ?
						      patience_before_attaching(outcome) :
						      STARTING_MS;

			server_due = clock_earlier(server_due, clock_now() + grace);
			longest = clock_earlier(RUNNING_PAUSE_MS, server_due - clock_now());
		} else if (outcome->step_may_come) {
			error_set(&outcome->message, "step %u of job %s has not started",
				  outcome->places.step, outcome->label.text);
			server_due = NEVER;
			longest = RUNNING_PAUSE_MS;
		} else if (outcome->status == STATUS_NOT_READY || finding == FOUND_NO_ANSWER) {
			server_due = NEVER;
		} else {
			return;
		}
	} while (longest > 0 && waiter_pause(waiter, outcome, longest));
}
