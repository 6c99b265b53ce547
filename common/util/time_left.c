#include "time_left.h"

#include <inttypes.h>
#include <stdio.h>

#define NEARLY_A_MINUTE 55

static const char *plural(int64_t count)
{
	return count == 1 ? "" : "s";
}

struct time_left_text time_left_text(int64_t seconds)
{
	const int64_t hours = (seconds + 30) / 3600;
	const int64_t minutes = (seconds + 30) / 60 % 60;
	struct time_left_text out;

	if (seconds < NEARLY_A_MINUTE)
		snprintf(out.text, sizeof(out.text), "%" PRId64 " second%s", seconds,
			 plural(seconds));
	else if (hours == 0)
		snprintf(out.text, sizeof(out.text), "%" PRId64 " minute%s", minutes,
			 plural(minutes));
	else
		snprintf(out.text, sizeof(out.text), "%" PRId64 " hour%s %" PRId64 " minute%s",
			 hours, plural(hours), minutes, plural(minutes));
	return out;
}
