#include "job.h"

#include <stdio.h>
#include <string.h>

#include "common/util/child.h"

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

struct error job_ending(const struct job *job)
{
	static const char *const reasons[][2] = {
		{ "TIMEOUT", "it reached its time limit" },
		{ "CANCELLED", "it was cancelled" },
		{ "PREEMPTED", "it was preempted" },
		{ "OUT_OF_MEMORY", "it ran out of memory" },
		{ "PENDING", "it was preempted or requeued, and will start again" },
	};
	struct error reason = { 0 };

	if (job->phase > PHASE_QUEUED)
		return reason;
	if (strcmp(job->base_state, "COMPLETED") == 0 || strcmp(job->base_state, "FAILED") == 0)
		error_set(&reason, "its task exited with status %d",
			  child_exit_status(job->wait_status));
	else
		error_set(&reason, "its state is %s", job->base_state);
	for (size_t i = 0; i < COUNT_OF(reasons); i++)
		if (strcmp(job->base_state, reasons[i][0]) == 0)
			error_set(&reason, "%s", reasons[i][1]);
	return reason;
}
