#include "common/slurm/job.h"

#include <stdio.h>

struct job_label job_label(const struct job *job)
{
	struct job_label label;

	if (job->array_id && job->array_task != JOB_NO_PART)
		snprintf(label.text, sizeof(label.text), "%u_%u", job->array_id, job->array_task);
	else if (job->array_id)
		snprintf(label.text, sizeof(label.text), "%u_[%.64s]", job->array_id,
			 job->queued_tasks);
	else if (job->het_id)
		snprintf(label.text, sizeof(label.text), "%u+%u", job->het_id, job->het_offset);
	else
		snprintf(label.text, sizeof(label.text), "%u", job->id);
	return label;
}

uint32_t job_submitted_as(const struct job *job)
{
	if (job->array_id)
		return job->array_id;
	return job->het_id ? job->het_id : job->id;
}
