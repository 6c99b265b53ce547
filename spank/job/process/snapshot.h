/* Taking from a live process all that a session needs to stand where it stands. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "common/proto/target.h"
#include "common/util/list.h"
#include "processes.h"

/* How a refusal's remedy ends. */
#define OR_THE_HOST "or stay outside it, with JOB.host as the job's name"

/*
 * Fills in the target's namespaces, root, directory, limits, umask, CPUs and `in_container`.
 * Returns -1 with errno if the process is gone or closed to us. A container that cannot be joined
 * sets the target's refusal.
 */
int snapshot_place(struct target *target, pid_t pid);

/* Sets the refusal for a container that a setuid or unreadable program hides. */
void snapshot_refuse_hidden(struct target *target);

/* Notes whose environment the target has, for running_program.h. */
void snapshot_name_program(struct target *target, const struct process *process);

/* Reads its environment. Returns false if that is empty, unreadable, or has been written over. */
bool snapshot_environment(struct list *environment, pid_t pid);

/* The same, but for a process that is in the middle of an exec it waits a moment. */
bool snapshot_settled_environment(struct list *environment, const struct process *process);

/* For a process whose own environment is lost: adds what its image's /etc/environment sets. */
void snapshot_image_environment(struct list *environment, const struct target *target);
