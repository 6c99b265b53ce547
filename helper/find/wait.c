#include "helper/find/wait.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/duration.h"
#include "common/util/text.h"

#define SECOND_MS INT64_C(1000)
#define FIRST_PAUSE_MS 100
#define LAST_LOOK_MS 2000

void waiter_begin(struct waiter *waiter, uint32_t limit_seconds)
{
	const int64_t now = clock_now();

	*waiter = (struct waiter){
		.limit_seconds = limit_seconds,
		.began = now,
		.deadline = limit_seconds ? now + limit_seconds * SECOND_MS : NEVER,
		.pause = FIRST_PAUSE_MS,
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
	const int64_t soonest = clock_now() + LAST_LOOK_MS;

	lookup_until(outcome, specifier, waiter->deadline > soonest ? waiter->deadline : soonest);
}

void waiter_hurry(struct waiter *waiter)
{
	waiter->pause = FIRST_PAUSE_MS;
}

bool waiter_pause(struct waiter *waiter, struct outcome *outcome, int64_t longest)
{
	/* The remedy, to try again, is what we are doing. */
	const struct error cause = lookup_cause(outcome->message);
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
		clock_sleep(clock_earlier(until - now, SECOND_MS - waited % SECOND_MS));
	}
	waiter->pause = pause + pause / 2;
	return true;
}

void waiter_note(struct waiter *waiter, const char *format, ...)
{
	char text[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	progress_clear(&waiter->progress);
	text_print(STDERR_FILENO, PROGRAM ": %s", text);
}
