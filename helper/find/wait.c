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
		.is_patient = true,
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

	if (waiter->is_patient)
		lookup_until(outcome, specifier,
			     waiter->deadline > soonest ? waiter->deadline : soonest);
	else
		lookup_once(outcome, specifier);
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

	waiter->pause = clock_back_off(pause, CONTROLLER_PAUSE_MS);
	if (!waiter->is_patient) {
		clock_sleep(pause);
		return true;
	}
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

/* How long `outcome` is waited out, or NEVER. */
static int64_t patience(const struct outcome *outcome, const struct specifier *specifier,
			bool is_patient)
{
	const enum finding finding = outcome->finding;

	/* An attach step finds a server that has not published yet, so a short wait loses little. */
	if (lookup_lacks_server(finding) && specifier->may_attach)
		return outcome->tag_is_due ? ATTACH_GRACE_MS : 0;
	if (is_patient && lookup_lacks_server(finding))
		return STARTING_MS;
	if (is_patient)
		return outcome->status == STATUS_NOT_READY || finding == FOUND_NO_ANSWER ? NEVER :
											   0;
	if (finding == FOUND_STARTING || finding == FOUND_NO_PLACE_YET || outcome->is_unscheduled)
		return STARTING_MS;
	return finding == FOUND_NO_SERVER_YET ? NO_SERVER_YET_MS : 0;
}

static int64_t longest_pause(enum finding finding, bool is_patient)
{
	if (!is_patient)
		return BRIEF_PAUSE_MS;
	return finding == FOUND_STARTING || finding == FOUND_NO_PLACE_YET || lookup_runs(finding) ?
		       RUNNING_PAUSE_MS :
		       CONTROLLER_PAUSE_MS;
}

void wait_for_job(struct outcome *outcome, const struct specifier *specifier, struct waiter *waiter,
		  bool (*has_place)(void *context), void *context)
{
	const bool is_patient = waiter->is_patient;
	enum finding last = FOUND_SERVER;
	int64_t since = NEVER; /* when the part of the wait that has a limit began */
	int64_t left;

	do {
		waiter_look(waiter, outcome, specifier);
		/* A job that has just left the queue gets all the time that a new one does. */
		if (since == NEVER || (last == FOUND_WAITING && outcome->finding != last))
			since = clock_now();

		const int64_t waited = clock_now() - since;

		if (patience(outcome, specifier, is_patient) <= waited && has_place &&
		    !has_place(context)) {
			outcome->finding = FOUND_NO_PLACE_YET;
			outcome->status = STATUS_NOT_READY;
		}
		left = patience(outcome, specifier, is_patient);
		if (left == NEVER)
			since = NEVER;
		else
			left -= waited;
		if (outcome->finding != last)
			waiter->pause = is_patient ? RETRY_FIRST_MS : GLANCE_MS;
		last = outcome->finding;
	} while (left > 0 && waiter_pause(waiter, outcome,
					  clock_earlier(left, longest_pause(last, is_patient))));
}
