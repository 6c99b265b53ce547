#include "clock.h"

#include <limits.h>
#include <time.h>

int64_t clock_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int64_t clock_earlier(int64_t one, int64_t other)
{
	return one < other ? one : other;
}

int clock_timeout(int64_t deadline)
{
	if (deadline == NEVER)
		return -1;

	const int64_t left = deadline - clock_now();

	return left < 0 ? 0 : (int)clock_earlier(left, INT_MAX);
}

void clock_sleep(int64_t milliseconds)
{
	const struct timespec pause = { milliseconds / 1000, milliseconds % 1000 * 1000000 };

	nanosleep(&pause, NULL);
}

int64_t clock_back_off(int64_t last, int64_t longest)
{
	return clock_earlier(last == 0 ? RETRY_FIRST_MS : 2 * last, longest);
}
