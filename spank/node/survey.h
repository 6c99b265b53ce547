/* Telling the login node what runs here. `step` is as for ranks_list(). */
#pragma once

#include "spank/job/process/job_context.h"

int survey_processes(struct job_context *job, uint32_t step, char *const *words, struct error *err);

/* Those that run, and those that have failed and are held. */
int survey_ranks(struct job_context *job, uint32_t step, char *const *words, struct error *err);
