/*
 * A step must outlive the connection that began it. So its srun is the child of a daemon: a
 * detached process that answers the owner's later connections, over a socket that is named after
 * the job and node.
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

enum daemon_use {
	DAEMON_EXISTING, /* only ask one that runs */
	DAEMON_SHARED,	 /* ask one that runs, or else start one */
	DAEMON_NEW,	 /* start one without asking */
};

/* Returns 0, or -1 with `err` filled in. */
int daemon_ask(struct daemon_reply *reply, enum daemon_kind kind, enum daemon_use use,
	       const struct destination *destination, struct error *err);
