/*
 * The two cases in which devsshd decides when the task ends. Each returns devsshd's end of a leash,
 * or -1.
 */
#pragma once

#include "common/util/error.h"

/* Returns in a child, which goes on as the task. See spank/ipc/hold.h. */
int leash_for_hold(struct error *err);

/* The task of an attach step is `cat`. This makes the leash its stdin. */
int leash_for_attach(struct error *err);
