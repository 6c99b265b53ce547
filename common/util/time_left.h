/* A time that is left, for people. */
#pragma once

#include <stdint.h>

struct time_left_text {
	char text[64];
};

/* To the nearest minute, as in "2 hours 5 minutes"; under that, in seconds. */
struct time_left_text time_left_text(int64_t seconds);
