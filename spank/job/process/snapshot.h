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

/* Replaces `environment` with its own, unless that is empty, unreadable, or written over. */
bool snapshot_environment(struct list *environment, pid_t pid);

/* The same, but for a process that is in the middle of an exec it waits a moment. */
void snapshot_settled_environment(struct list *environment, const struct process *process);

/*
 * Gives the target `environment`. If that is empty, since the process's own was lost, it first gets
 * the job's variables, and those of the image's /etc/environment.
 */
void snapshot_keep_environment(struct target *target, struct list *environment,
			       int job_environment);
