/* Which step's tasks are a running job's ranks: its numbered steps' or, with none, its script's. */
#pragma once

#include "common/util/error.h"
#include "lookup.h"

enum rank_step_need { NEEDS_NO_STEP, NEEDS_A_STEP, NEEDS_ONE_STEP };

struct rank_step {
	uint32_t id; /* STEP_NONE for each of the numbered steps, and a launcher in the script */
	char *nodes; /* to ask; the caller frees them */
};

enum status rank_step_choose(struct rank_step *step, const struct outcome *found,
			     enum rank_step_need need, struct error *err);

/* The step that was named, or else the job's numbered steps. */
struct rank_step_summary {
	size_t count;
	uint32_t id, tasks; /* of the last */
	char first_node[256];
	bool is_on_destination;
};

int rank_step_summarize(struct rank_step_summary *summary, const struct outcome *found,
			struct error *err);

/* Adds the words for the job's places, but for its ranks, which only its nodes know. */
int rank_step_add_places(struct list *places, const struct outcome *found, struct error *err);
