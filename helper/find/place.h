/* The node of a running job to which a connection goes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/slurm/job.h"
#include "common/slurm/step.h"
#include "common/util/error.h"
#include "helper/find/specifier.h"

struct place {
	uint32_t job, restart;
	uint32_t het_id, het_offset; /* as in struct job */
	struct job_booking booking;
	char node[256];
	char gres[256]; /* empty until place_learn_gres() */
};

/*
 * Takes the node that was asked for; else, among those of the
 * step that was asked for or of the job, `preferred`; else the first.
 */
int place_choose(struct place *place, const struct job *job, const struct steps *steps,
		 const struct specifier *specifier, const char *preferred, struct error *err);

/* It costs a request, which only an attach step needs. */
void place_learn_gres(struct place *place);

/* Whether --connect has a step running there. If not, `err` says that there is no server. */
bool place_has_attach_step(const struct place *place, struct error *err);
