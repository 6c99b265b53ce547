/* Starting a step of devssh-node (spank/ipc/node.h) from the login node. */
#pragma once

#include "common/launcher/launcher.h"
#include "common/util/error.h"
#include "common/util/list.h"

/* The longest that node_step_start() takes while the controller answers. */
#define NODE_STEP_START_MS 8000

struct node_step {
	const char *verb;
	uint32_t ranks_step;		 /* STEP_NONE for each of the numbered steps */
	char *const *words;		 /* may be NULL */
	struct launcher_request request; /* all but its argv */
};

/*
 * A launch that a node does not answer fails the whole step, which shows in the job's record. So it
 * leaves out each node whose slurmd hangs, and adds it to `left_out`. If none remains, it fails.
 */
int node_step_start(struct launcher *launcher, const struct node_step *step, struct list *left_out,
		    struct error *err);

/* Sets `err` to why a node was left out, and returns -1. */
int node_step_explain_left_out(struct error *err);
