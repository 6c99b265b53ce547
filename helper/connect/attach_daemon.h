/*
 * The daemon of an attach step. It tells the step's tag until the step ends or, where the step only
 * named another server, for a while longer.
 */
#pragma once

#include <stdbool.h>

#include "common/slurm/comment_tag.h"
#include "common/util/error.h"
#include "helper/connect/daemon.h"

/* Asks the daemon for that place or, if there is none, starts one; `reused` tells which. */
int attach_daemon_share(struct comment_tag *server, bool *reused,
			const struct attachment *attachment, struct error *err);

/* Starts a step without asking. If the node still has a server, the tag is that server's. */
int attach_daemon_start(struct comment_tag *server, const struct attachment *attachment,
			struct error *err);
