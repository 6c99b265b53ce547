/* Running the srun of an attach step (spank/ipc/attach.h), away from our own standard streams. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "common/util/error.h"
#include "helper/find/destination.h"

/* How long a step may take to answer. A node's first step also runs its prolog. */
#define SRUN_ANSWER_MS 20000

struct srun {
	pid_t pid;
	int stream; /* a socket: the task's stdin and stdout */
	int errors;
};

struct srun_line {
	char text[1100];
};

/* A shell runs it, such that no signal but TERM ends it, and that its exit status is 0. */
struct srun_task {
	const char *how; /* ATTACH_PORT or ATTACH_STDIO */
	const char *script;
	char *const *arguments;
	const char *nodes; /* for one on each of these; or NULL for one at the destination */
};

/*
 * In the background, since Slurm may send TERM to the shell alone, which would put its trap off
 * until a command in the foreground has ended.
 */
#define SRUN_RUN_ARGUMENTS "exec 3<&0; \"$@\" <&3 3<&- & wait"

/* `cluster` is NULL for this one. */
int srun_start(struct srun *srun, const char *cluster, const struct destination *destination,
	       const struct srun_task *task, struct error *err);

/* Ends the task's input, drops what it still writes, and waits for srun. */
void srun_finish(struct srun *srun);

/*
 * Reads up to the first line that starts with `prefix`, since a site's TaskProlog may print before
 * it. If none comes, srun is ended and closed, and `err` has its cause.
 */
int srun_await(struct srun *srun, const char *prefix, struct srun_line *line, struct error *err);

/* Ends and closes an srun that has failed or `hangs`. Returns -1, with the cause in `err`. */
int srun_give_up(struct srun *srun, bool hangs, struct error *err);

/* The line of srun's stderr that best says why it failed; empty if there is none. */
struct error srun_cause(const char *said);
