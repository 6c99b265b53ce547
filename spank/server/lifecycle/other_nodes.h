/*
 * What --devssh-idle learns beyond its own node, of every part of a heterogeneous job too: the
 * steps from the controller, and each node's usage and logins by a short step.
 */
#pragma once

#include "common/slurm/cluster.h"
#include "common/util/error.h"
#include "spank/job/usage/work_meter.h"
#include "spank/server/base/server.h"

/* Starts out as { 0 }. */
struct other_nodes {
	struct jobs parts;	   /* as last loaded */
	uint64_t steps;		   /* a digest of the running steps, less our own */
	bool have_steps;	   /* so they must be asked */
	struct work_meter *meters; /* one for each node that was asked; NULL before the first time */
	size_t meter_count;
};

/*
 * Whether a step has begun or ended since the last call, or that cannot be told. Such a step may be
 * gone before its nodes are asked. Always false for a job of one node.
 */
bool other_nodes_steps_changed(struct other_nodes *others, const struct server *server);

/*
 * Starts a step in each part that has steps elsewhere. It lowers `quiet_ms` to the time since a
 * login there, or to 0 if a node has worked since the last question. `now` is by the run clock.
 */
int other_nodes_ask(struct other_nodes *others, const struct server *server, int64_t now,
		    int64_t *quiet_ms, struct error *err);

/* Drops the last readings, so that the next question starts afresh. */
void other_nodes_forget(struct other_nodes *others);
