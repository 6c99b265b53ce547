#include "job.h"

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

static void add_option(struct list *argv, const char *name, const char *value)
{
	if (*value)
		list_add(argv, "--%s=%s", name, value);
}

void job_add_booking(struct list *argv, const struct job_booking *booking)
{
	add_option(argv, "account", booking->account);
	add_option(argv, "partition", booking->partition);
	add_option(argv, "qos", booking->qos);
	add_option(argv, "reservation", booking->reservation);
	add_option(argv, "wckey", booking->wckey);
}
