/* Starting a step of devssh-node (common/proto/node.h) from the login node. */
#pragma once

#include "common/launcher/launcher.h"
#include "common/util/error.h"

struct node_step {
	const char *verb;
	uint32_t ranks_step;		 /* STEP_NONE for each of the numbered steps */
	char *const *words;		 /* may be NULL */
	struct launcher_request request; /* all but its argv */
};

int node_step_start(struct launcher *launcher, const struct node_step *step, struct error *err);
