/* Where a server can be dialled from this host. */
#pragma once

#include "common/auth/dial.h"
#include "common/slurm/cluster.h"
#include "common/slurm/comment_tag.h"
#include "common/util/error.h"

/* Takes the first that resolves of the node's NodeAddr, its name, and the tag's address. */
int endpoint_find(struct endpoint *endpoint, const struct comment_tag *server, struct error *err);

/* The same, from nodes that are loaded already. */
int endpoint_among(struct endpoint *endpoint, const struct comment_tag *server,
		   const struct nodes *nodes, struct error *err);
