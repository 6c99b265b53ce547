/*
 * The runner: one process for each connection, which starts all that its sessions run or borrow. It
 * lives in the sessions' step or, where there is none, beside the connection's supervisor.
 *
 * The supervisor sends a `runner_setup`, gets a `runner_reply`, and then sends orders. If it dies,
 * what runs already goes on. A runner that stops writing has ended, or has been told to.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/auth/owner.h"
#include "common/slurm/cluster.h"
#include "common/slurm/gpus.h"

/* The task of the sessions' step prints this, and the name of the socket that gives runners. */
#define RUNNER_STEP_READY "devssh-sessions "

/* Programs that only sshd's children ask for, by common/proto/lend.h. */
#define RUNNER_SHELL "devssh-shell" /* then its path, and its own arguments */
#define RUNNER_SFTP "sftp-server"

/* From the SIGHUP to a session's processes until their SIGKILL. The plugin waits a second in all. */
#define RUNNER_HANG_UP_MS 400

enum runner_setup_fd { RUNNER_LIBRARY, RUNNER_JOB_ENVIRONMENT, RUNNER_SETUP_FD_COUNT };

struct runner_setup {
	uint32_t job;
	char node[256];
	struct owner owner;
	struct cluster cluster;
	bool slurm_commands, ptrace; /* the site's settings */
	bool may_trace;		     /* as in the target */
	struct gpus gpus;	     /* the target's */
};

enum runner_reply_fd {
	RUNNER_MEMORY_EVENTS, /* for oom_kills(); may be -1 */
	RUNNER_MOUNTS,	      /* its mount namespace */
	RUNNER_REPLY_FD_COUNT,
};

struct runner_reply {
	bool has_those_gpus;
};

enum runner_order {
	RUNNER_LISTEN,	    /* with the listener of common/proto/lend.h */
	RUNNER_CLIENT_LEFT, /* end, once nothing that was started still runs */
	RUNNER_HANG_UP,	    /* end all that now */
};
