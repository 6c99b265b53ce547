/* A forked child that does what may block, and answers on a packet socket. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct worker {
	pid_t pid;
	int channel; /* each side's own end; -1 if there is no worker */
};

/* Returns as fork() does. */
pid_t worker_fork(struct worker *worker);

/*
 * Takes an answer of `size` bytes, and closes the channel. If none has come by `deadline`, it kills
 * the worker and returns false. It does not reap.
 */
bool worker_finish(struct worker *worker, void *answer, size_t size, int64_t deadline);

/* All of it at once: runs `work` with no stderr, and copies back the `size` bytes at `data`. */
bool worker_run(void (*work)(void *data), void *data, size_t size, int64_t deadline);
