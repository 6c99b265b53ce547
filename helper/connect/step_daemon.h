/* The daemon of daemon.h: it starts a step, and answers callers for as long as that step serves. */
#pragma once

#include "common/launcher/launcher.h"
#include "common/util/error.h"
#include "helper/find/destination.h"

enum daemon_kind {
	DAEMON_ATTACH, /* of common/proto/attach.h */
	DAEMON_TUNNEL, /* of common/proto/tunnel.h; a channel comes with each answer */
};

struct daemon_answer {
	struct launcher_line line; /* the step's first */
	struct error failure;	   /* if the line is empty */
};

/*
 * `starter` is the first caller, and `listener`, unless it is -1, brings the others. The daemon
 * keeps stderr, which libslurm's guard needs, only until srun runs.
 */
void step_daemon_run(enum daemon_kind kind, const struct destination *destination, int starter,
		     int listener);
