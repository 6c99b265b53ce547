/*
 * A step must outlive the connection that began it. So its srun is the child of a daemon: a detached
 * process that answers the owner's later connections, over a socket that is named after the place.
 */
#pragma once

#include <stdbool.h>

#include "common/slurm/cluster.h"
#include "common/util/error.h"
#include "helper/connect/srun.h"
#include "helper/find/destination.h"

/* Long enough for an IDE's next connection, or the next scp of a loop. */
#define DAEMON_LINGERS_MS 15000

struct attachment {
	const struct cluster *cluster;
	const char *elsewhere; /* the cluster's name, unless it is this host's own */
	const struct destination *destination;
};

/* Text, so that it reads the same across an upgrade. */
struct daemon_answer {
	struct srun_line line;
	struct error failure; /* if the line is empty */
};

struct daemon_kind {
	const char *name;
	/* The daemon's life. `starter` is its first caller. `listener` is -1 if it has no name. */
	void (*run)(const struct attachment *attachment, int starter, int listener);
};

struct daemon_reply {
	struct srun_line line;
	int fd;	     /* what came with it, for the caller to close; or -1 */
	bool reused; /* the daemon ran already */
};

/* For the daemon: sends `answer`, with `fd` unless that is -1, and closes `caller`. */
void daemon_answer(int caller, const struct daemon_answer *answer, int fd);

/* For the daemon: the next caller, or -1. */
int daemon_accept(int listener);

/* Asks the daemon for that place. False if none runs. */
bool daemon_ask(struct daemon_reply *reply, const struct daemon_kind *kind,
		const struct attachment *attachment);

/* The same but, if there is none, starts one. Returns 0, or -1 with `err` filled in. */
int daemon_share(struct daemon_reply *reply, const struct daemon_kind *kind,
		 const struct attachment *attachment, struct error *err);

/* Starts one without asking. */
int daemon_start(struct daemon_reply *reply, const struct daemon_kind *kind,
		 const struct attachment *attachment, struct error *err);
