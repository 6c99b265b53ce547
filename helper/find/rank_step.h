/* Which step's tasks are a running job's ranks: its numbered steps' or, with none, its script's. */
#pragma once

#include "common/util/error.h"
#include "helper/find/lookup.h"

enum rank_step_need { NEEDS_NO_STEP, NEEDS_A_STEP, NEEDS_ONE_STEP };

struct rank_step {
	uint32_t id; /* STEP_NONE for each of the numbered steps */
	char *nodes; /* to ask; the caller frees them */
};

enum status rank_step_choose(struct rank_step *step, const struct outcome *found,
			     enum rank_step_need need, struct error *err);

/* The names of all that job's places, a line each after `name`, for the caller to free; or NULL. */
char *rank_step_list_places(const struct outcome *found, const char *name, struct error *err);
