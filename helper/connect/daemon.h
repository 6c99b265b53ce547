/*
 * A step must outlive the connection that began it. So its srun is the child of a daemon: a detached
 * process that answers the owner's later connections, over a socket that is named after the place.
 */
#pragma once

#include <stdbool.h>

#include "common/launcher/launcher.h"
#include "common/util/error.h"
#include "step_daemon.h"

struct daemon_reply {
	struct launcher_line line;
	int fd;	     /* what came with it, for the caller to close; or -1 */
	bool reused; /* the daemon ran already */
};

/* Asks the daemon for that place. False if none runs. */
bool daemon_ask(struct daemon_reply *reply, enum daemon_kind kind,
		const struct attachment *attachment);

/* The same but, if there is none, starts one. Returns 0, or -1 with `err` filled in. */
int daemon_share(struct daemon_reply *reply, enum daemon_kind kind,
		 const struct attachment *attachment, struct error *err);

/* Starts one without asking. */
int daemon_start(struct daemon_reply *reply, enum daemon_kind kind,
		 const struct attachment *attachment, struct error *err);
