/*
 * Whether the job uses a container, by what it says and what it has done. The server's processes
 * share one record of that, and its servers on other nodes share it by the tag.
 */
#pragma once

#include "common/slurm/comment_tag.h"
#include "common/slurm/place_option.h"
#include "common/slurm/signs.h"
#include "spank/job/process/job_context.h"

struct evidence {
	enum place_option place;
	char reason[128]; /* as in "its script has --container-image"; empty if nothing shows one */
	bool is_complete; /* else the controller has not answered, so no reason means nothing */
};

/* Call it before the server forks. */
void evidence_open(struct job_context *job);

/* What is known already. */
struct evidence evidence_so_far(const struct job_context *job);

/* The same, after asking the controller if the job's record or script has yet to be read. */
struct evidence evidence_gather(const struct job_context *job);

void evidence_add_container(const struct job_context *job);
void evidence_add_variable(const struct job_context *job, struct sign variable);

/* For the child that publishes, which has the job's record: takes from its tag, and adds to ours. */
void evidence_exchange(const struct job_context *job, const struct job *published,
		       struct comment_tag *own);
