/*
 * An attach step must outlive the connection that began it. So its srun is the child of a daemon: a
 * detached process that tells the step's tag to the owner's later connections, and ends with srun.
 */
#pragma once

#include <stdbool.h>

#include "common/slurm/cluster.h"
#include "common/slurm/comment_tag.h"
#include "common/util/error.h"
#include "helper/find/place.h"

struct attachment {
	const struct cluster *cluster;
	const char *elsewhere; /* the cluster's name, unless it is this host's own */
	const struct place *place;
};

/* Asks the daemon for that place or, if there is none, starts one; `reused` tells which. */
int attach_daemon_share(struct comment_tag *server, bool *reused,
			const struct attachment *attachment, struct error *err);

/* Starts a step without asking. If the node still has a server, the tag is that server's. */
int attach_daemon_start(struct comment_tag *server, const struct attachment *attachment,
			struct error *err);
