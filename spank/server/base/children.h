/* This process's descendants. It adopts their orphans, so none can slip away by daemonising. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Starts to adopt orphans. Returns a signalfd for SIGCHLD and SIGTERM, or -1. */
int family_found(void);

/* Forks a child named `name` that keeps only its standard descriptors and `fds`. */
pid_t family_fork(const char *name, const int *fds, size_t count);

/* Empties the signalfd. Returns true if it held SIGTERM. */
bool family_read_signals(int signals);

/*
 * Reaps the dead. If *watched is among them, sets it to 0 and fills in `status`, unless that is
 * NULL. Returns false once there are no children.
 */
bool family_reap(pid_t *watched, int *status);

bool family_has_other_than(const char *name);

/* Gives the descendants until `deadline` to end, then kills them. */
void family_end(int signals, int64_t deadline);
