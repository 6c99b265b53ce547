/* The node of a running job to which a connection goes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/slurm/job.h"
#include "common/slurm/step.h"
#include "common/util/error.h"
#include "places.h"

struct destination {
	uint32_t job, restart;
	char node[256];
};

/*
 * Takes the node that was asked for; else, among those of the
 * step that was asked for or of the job, `preferred`; else the first.
 */
int destination_choose(struct destination *destination, const struct job *job,
		       const struct steps *steps, const struct places *places,
		       const char *preferred, struct error *err);

/* Whether --connect has a step running there. If not, `err` says that there is no server. */
bool destination_has_attach_step(const struct destination *destination, struct error *err);

/* Adds the word for each step that runs, other than devssh's own. */
void destination_add_steps(struct list *words, const struct steps *steps);

/* Adds to `err`, as its remedy, the places that the job has. */
void destination_name_places(struct error *err, const struct job *job, const struct steps *steps);
