/* This program, and the ones that it runs. */
#pragma once

#include <stdint.h>

#include "common/util/child.h"

/* The path of devssh-resolve, for the caller to free. */
char *program_path(void);

/* A program that runs beside us. What it writes is kept in memory, away from our own streams. */
struct program_run {
	pid_t pid;
	int output, errors;
};

/* The ends of its two streams, each as one line. */
struct program_result {
	int status;
	struct error output, errors;
};

/* As child_start(), but it sets the child's stdout and stderr itself. */
int program_start(struct program_run *run, struct child child, struct error *err);

/* Waits for a child to end, until `deadline`. It does not reap. */
bool program_has_ended(pid_t pid, int64_t deadline);

/* Kills it if it still runs. */
struct program_result program_finish(struct program_run *run);
