#include "helper/find/await.h"

#include "common/util/clock.h"

#define STARTING_MS 10000
#define NO_SERVER_YET_MS 5000
#define NO_SERVER_MS 10000
#define ATTACH_GRACE_MS 2000
#define FIRST_PAUSE_MS 4
#define LONGEST_PAUSE_MS 500
#define RUNNING_PAUSE_MS 2000

/* An attach step finds a server that has not published yet, so little is lost by not waiting. */
static int64_t patience_before_attaching(const struct outcome *outcome)
{
	return outcome->tag_is_due ? ATTACH_GRACE_MS : 0;
}

static int64_t patience(const struct outcome *outcome, const struct specifier *specifier)
{
	if (outcome->finding == FOUND_STARTING)
		return STARTING_MS;
	if (specifier->may_attach)
		return patience_before_attaching(outcome);
	return outcome->finding == FOUND_NO_SERVER_YET ? NO_SERVER_YET_MS : 0;
}

void await_briefly(struct outcome *outcome, const struct specifier *specifier)
{
	const int64_t began = clock_now();
	int64_t pause = FIRST_PAUSE_MS;

	lookup_once(outcome, specifier);
	for (;;) {
		const int64_t left = began + patience(outcome, specifier) - clock_now();

		if (left <= 0)
			return;
		clock_sleep(clock_earlier(pause, left));
		pause = clock_earlier(pause + pause / 2, LONGEST_PAUSE_MS);
		lookup_once(outcome, specifier);
	}
}

void await_patiently(struct outcome *outcome, const struct specifier *specifier,
		     struct waiter *waiter)
{
	enum finding before = FOUND_SERVER;
	int64_t server_due = NEVER;
	int64_t longest;

	do {
		waiter_look(waiter, outcome, specifier);

		const enum finding finding = outcome->finding;

		if (finding != before)
			waiter_hurry(waiter);
		before = finding;
		longest = finding == FOUND_STARTING ? RUNNING_PAUSE_MS : AWAIT_SLOWEST_MS;
		if (lookup_lacks_server(finding)) {
			const int64_t grace = specifier->may_attach ?
						      patience_before_attaching(outcome) :
						      NO_SERVER_MS;

			server_due = clock_earlier(server_due, clock_now() + grace);
			longest = clock_earlier(RUNNING_PAUSE_MS, server_due - clock_now());
		} else if (outcome->status == STATUS_NOT_READY || finding == FOUND_NO_ANSWER) {
			server_due = NEVER;
		} else {
			return;
		}
	} while (longest > 0 && waiter_pause(waiter, outcome, longest));
}
