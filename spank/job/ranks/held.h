/*
 * The ranks of a task that has failed and is held. Their processes are gone, so the task's server
 * notes them while they run. It gives those notes, and the task's place, to whoever asks.
 */
#pragma once

#include "launchers.h"
#include "spank/job/process/job_context.h"
#include "spank/job/process/job_processes.h"

#define AUTO_HELD __attribute__((cleanup(held_free)))

/* What was noted last. Starts out as { 0 }. */
struct held_notes {
	enum numbered_by by;
	size_t count;
	uint64_t newest; /* the start of the youngest rank */
};

struct held_task {
	uint16_t port; /* of its server */
	struct target target;
	struct held_rank {
		struct rank_number number;
		char program[16];
		char directory[PATH_MAX]; /* these two are empty if it was never seen */
		struct list environment;
	} * ranks;
	size_t count; /* 0 if the server holds nothing */
};

/* For the server's watcher: notes the task's ranks. Returns false once the task has ended. */
bool held_note(const struct job_context *job, struct held_notes *last);

/* For a server that holds: what follows its struct server_answer. */
void held_send(int asker, const struct job_context *job);

/* For that server: a rank by whose name its task is reached. */
uint32_t held_first_rank(const struct job_context *job);

struct held_task held_ask(const struct job_process *server);
void held_free(struct held_task *task);
