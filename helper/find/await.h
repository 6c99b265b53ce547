/* Looking again until a server turns up. Both leave the last attempt in `outcome`. */
#pragma once

#include "helper/find/lookup.h"
#include "helper/find/specifier.h"
#include "helper/find/wait.h"

/* The longest that the controller is left alone, and so the longest that news can be late. */
#define AWAIT_SLOWEST_MS 5000

/* In silence, and only for as long as that is likely to be soon. */
void await_briefly(struct outcome *outcome, const struct specifier *specifier);

/* For as long as it can still happen, and `waiter` has time. */
void await_patiently(struct outcome *outcome, const struct specifier *specifier,
		     struct waiter *waiter);
