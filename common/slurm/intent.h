/* What a job says of where its sessions belong: in its tag, and in its batch script. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/util/error.h"
#include "job.h"
#include "place_option.h"
#include "signs.h"

struct intent {
	bool is_complete; /* nothing is left that the controller could tell */
	enum place_option place;
	bool had_container; /* one of its servers has found that it uses one */
	struct script_signs script;
};

/* Call cluster_open() first. `node` is the node that we run on, or NULL on a login node. */

/* Asks the controller nothing: it reads the script only from this node's spool. */
struct intent intent_of(const struct job *job, const char *node);

/* Costs a request, and one more if the script is not in the spool. On -1, `intent` is untouched. */
int intent_load(struct intent *intent, uint32_t job, const char *node, struct error *err);
