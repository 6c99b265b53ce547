/* This process's descendants. It adopts their orphans, so none can slip away by daemonising. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Starts to adopt orphans. Returns a signalfd for SIGCHLD and SIGTERM, or -1. */
int children_adopt(void);

/* Empties the signalfd. Returns true if it held SIGTERM. */
bool children_read_signals(int signals);

/*
 * Reaps the dead. If *watched is among them, sets it to 0 and fills in `status`, unless that is
 * NULL. Returns false once there are no children.
 */
bool children_reap(pid_t *watched, int *status);

/* Reaps until *watched has ended or, with NULL, until all have. False if `deadline` comes first. */
bool children_await(int signals, pid_t *watched, int *status, int64_t deadline);

/* Asks all the descendants to end. */
void children_hang_up(void);

/* Gives the descendants until `deadline` to end, then kills them. */
void children_end(int signals, int64_t deadline);
