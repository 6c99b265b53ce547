/* This process's descendants. It adopts their orphans, so none can slip away by daemonising. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "common/util/worker.h"

/* Starts to adopt orphans. Returns a signalfd for SIGCHLD and SIGTERM, or -1. */
int children_adopt(void);

/* Forks a child named `name` that keeps only its standard descriptors, `fds`, and the channel of
 * `worker`, which may be NULL. */
pid_t children_fork(struct worker *worker, const char *name, const int *fds, size_t count);

/* For a child that is about to exec a user's program: no signal stays blocked or ignored. */
void children_restore_signals(void);

/* Empties the signalfd. Returns true if it held SIGTERM. */
bool children_read_signals(int signals);

/*
 * Reaps the dead. If *watched is among them, sets it to 0 and fills in `status`, unless that is
 * NULL. Returns false once there are no children.
 */
bool children_reap(pid_t *watched, int *status);

/* Whether that child still runs. If not, it sets *pid to 0. */
bool children_runs(pid_t *pid);

/* Asks all the descendants to end. */
void children_hang_up(void);

/* Gives the descendants until `deadline` to end, then kills them. */
void children_end(int signals, int64_t deadline);
