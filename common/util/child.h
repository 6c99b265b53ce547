/* Starting other programs, with no shell in between. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "error.h"

#define CHILD_FDS_MAX 8

struct child {
	char *const *argv;	  /* a bare argv[0] is looked up in our PATH */
	char *const *environment; /* NULL: ours */
	int fds[CHILD_FDS_MAX];	  /* fds[n] becomes its descriptor n; -1 is /dev/null */
	int fd_count;
	bool own_session;
	const char *program;	 /* NULL: argv[0] */
	const sigset_t *blocked; /* NULL: no signal */
};

/* Starts it with default signal handling. Returns its pid, or -1 with `err` filled in. */
pid_t child_start(const struct child *child, struct error *err);

/* Waits for `pid`. Returns its exit status as a shell gives it, or -1. */
int child_wait(pid_t pid);

/* The exit status that a shell gives for a status from wait(). */
int child_exit_status(int wait_status);

/*
 * Runs a program to its end. Returns what it wrote to stdout, for the caller to free; or NULL,
 * with the last line of its stderr in `err`.
 */
char *child_output(char *const *argv, char *const *environment, struct error *err);
