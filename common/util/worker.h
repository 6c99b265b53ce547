/*
 * A worker: a forked child that does what may block or exit, so that its parent need not. The two
 * share a channel, which carries the messages of local.h.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Starts out as { .channel = -1 }. */
struct worker {
	pid_t pid;
	int channel; /* each side's own end; -1 if there is no worker */
};

/* A `count` for worker_start(): close nothing. */
#define WORKER_KEEPS_ALL SIZE_MAX

/*
 * Returns as fork() does. The child takes `name`, unless that is NULL. It keeps only its standard
 * descriptors, its channel, and the `count` in `kept`. With a NULL `worker` there is no channel.
 */
pid_t worker_start(struct worker *worker, const char *name, const int *kept, size_t count);

/* In the child: sends the answer, and exits. */
_Noreturn void worker_answer(const struct worker *worker, const void *answer, size_t size);

/*
 * Takes an answer of `size` bytes, and closes the channel. If none has come by `deadline`, it kills
 * the worker and returns false. It does not reap, since a worker in a hung file system cannot die.
 */
bool worker_finish(struct worker *worker, void *answer, size_t size, int64_t deadline);

/* Whether the worker has started and not yet ended. */
bool worker_runs(struct worker *worker);

/* Kills the worker if it runs, and closes the channel. It does not reap. */
void worker_stop(struct worker *worker);

/* All of it at once: runs `work` with no stderr, copies back `size` bytes at `data`, and reaps. */
bool worker_run(void (*work)(void *data), void *data, size_t size, int64_t deadline);
