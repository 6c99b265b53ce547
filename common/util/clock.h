/* Deadlines, in milliseconds of the monotonic clock. */
#pragma once

#include <stdint.h>

#include "timeouts.h"

#define NEVER INT64_MAX

int64_t clock_now(void);
int64_t clock_earlier(int64_t one, int64_t other);

/* The timeout that makes poll() return at `deadline`. */
int clock_timeout(int64_t deadline);

void clock_sleep(int64_t milliseconds);

/* The pause before the next try: RETRY_FIRST_MS after 0, and then twice the last, up to `longest`. */
int64_t clock_back_off(int64_t last, int64_t longest);
