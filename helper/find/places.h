/* The places that may follow a job's name, as in train.gpu07.host. It asks the controller nothing. */
#pragma once

#include "common/auth/hello.h"
#include "common/slurm/step.h"
#include "common/util/error.h"
#include "common/util/list.h"
#include "helper/base/status.h"

#define PLACES_NONE                                                                                \
	{                                                                                          \
		.step = STEP_NONE, .rank = RANK_NONE                                               \
	}

struct places {
	char node[256]; /* empty if none is named */
	uint32_t step, rank;
	bool host, container;
};

/*
 * Adds those of `text`, which has dots between them. `nodes` are the job's. Returns STATUS_NO_JOB
 * or STATUS_AMBIGUOUS, with the cause in `err` and `places` untouched, unless each is one place.
 */
enum status places_parse(struct places *places, const char *text, const struct list *nodes,
			 struct error *err);

/* Whether they name no more than a node, so that the server chooses. */
bool places_are_plain(const struct places *places);

/* Whether they name no more than a node, a step and the container. */
bool places_suit_all_ranks(const struct places *places);

/* What to ask of the server on that node. */
struct purpose places_purpose(const struct places *places);

/* As in "step2" or "batch". */
struct step_text places_step_word(uint32_t step);
