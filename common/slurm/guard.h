/*
 * The bound on every call to libslurm, which may block for ever, writes to stderr, and exits when
 * it dislikes its configuration. Once the guard is armed, libslurm's words are held back, and if it
 * blocks or exits, the process ends with status 1 and a message of ours. A caller that must outlive
 * that asks from a worker.
 */
#pragma once

#include <stdbool.h>

#include "common/util/error.h"

/* For cluster.c: guards the rest of the scope. */
#define GUARDED const bool guarded __attribute__((cleanup(guard_end), unused)) = guard_begin()

/* `program` starts the messages. */
void guard_arm(const char *program, unsigned int seconds);

bool guard_begin(void);
void guard_end(const bool *armed);

/* Makes `err`, from the call that has just failed, into a whole message. Returns -1. */
int guard_explain(struct error *err);
