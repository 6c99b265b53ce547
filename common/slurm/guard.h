/*
 * A fence around calls into libslurm, which may block for ever, writes to stderr, and exits when it
 * dislikes its configuration. Inside the fence its words are held back, and if it blocks or exits,
 * the process ends with STATUS_FAILED and a message of ours.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/util/error.h"

void guard_begin(void);
void guard_end(void);

/* Inside the fence: makes `err`, from a call that failed, into a whole message. Returns -1. */
int guard_explain(struct error *err);

/*
 * For callers that must outlive a silence: runs `work` inside the fence of a child process, and
 * copies back the `size` bytes at `data`. False, with those untouched, if the child has not
 * finished by `deadline` or within the fence's own limit.
 */
bool guard_apart(void (*work)(void *data), void *data, size_t size, int64_t deadline);
