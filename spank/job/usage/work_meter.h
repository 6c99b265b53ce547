/* Telling real work from waiting, by successive readings of one node. It makes no system calls. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "usage.h"

/* Starts out as { 0 }. */
struct work_meter {
	bool has_reading;
	struct usage last;
	int64_t read_at;
	double excess[USAGE_COUNT]; /* what was used lately, beyond what waiting would use */
};

/*
 * Takes a reading that was made at `now`, in milliseconds. Returns whether the job may have worked
 * since the last one. The first always says so, since nothing is known of the time before it.
 */
bool work_meter_add(struct work_meter *meter, const struct usage *usage, int64_t now);
