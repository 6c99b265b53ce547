#include "choice.h"

#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "common/util/memory.h"
#include "common/util/text.h"

#define LISTED_MAX 10
#define LISTING_MAX 400 /* bytes, so that the remedy after a list of jobs is not cut off */

/* In rising order of merit. */
enum fit { FIT_NONE, FIT_ENDED_NAME, FIT_NAME_BUT_FOR_CASE, FIT_NAME, FIT_ARRAY, FIT_ID };

/* `tasks` is as Slurm writes it: 1,4-7, or 0-8:2, and perhaps a limit such as %2. */
static bool lists_task(const char *tasks, uint32_t task)
{
	for (;;) {
		uint32_t first = 0;
		uint32_t stride = 1;
		const char *rest = text_scan_number(tasks, &first);
		uint32_t last = first;

		if (rest && *rest == '-')
			rest = text_scan_number(rest + 1, &last);
		if (rest && *rest == ':')
			rest = text_scan_number(rest + 1, &stride);
		if (!rest || stride == 0)
			return false;
		if (task >= first && task <= last && (task - first) % stride == 0)
			return true;
		if (*rest != ',')
			return false;
		tasks = rest + 1;
	}
}

static bool holds_task(const struct job *job, uint32_t task)
{
	return job->array_task == JOB_NO_PART ? lists_task(job->queued_tasks, task) :
						job->array_task == task;
}

static enum fit fit_by_id(const struct job *job, const struct specifier *wanted)
{
	switch (wanted->form) {
	case FORM_ID:
		/* An array shares its id with its last task. The id means the task if it runs. */
		if (job->id == wanted->id && (!job->array_id || job->phase > PHASE_QUEUED))
			return FIT_ID;
		if (job->array_id == wanted->id)
			return FIT_ARRAY;
		return job->id == wanted->id ? FIT_ID : FIT_NONE;
	case FORM_ARRAY_TASK:
		return job->array_id == wanted->id && holds_task(job, wanted->part) ? FIT_ID :
										      FIT_NONE;
	case FORM_HET_PART:
		return job->het_id == wanted->id && job->het_offset == wanted->part ? FIT_ID :
										      FIT_NONE;
	default:
		return FIT_NONE;
	}
}

static enum fit fit_by_name(const struct job *job, const struct specifier *wanted)
{
	const char *name = wanted->text;

	if (strcasecmp(job->name, name) != 0 ||
	    (wanted->is_first_part && job->het_id && job->het_id != job->id))
		return FIT_NONE;
	if (job->phase == PHASE_ENDED)
		return FIT_ENDED_NAME;
	return strcmp(job->name, name) == 0 ? FIT_NAME : FIT_NAME_BUT_FOR_CASE;
}

static enum fit fit_of(const struct job *job, const struct specifier *wanted)
{
	const enum fit by_id = fit_by_id(job, wanted);

	return by_id != FIT_NONE ? by_id : fit_by_name(job, wanted);
}

static int compare(const struct job *one, const struct job *other, const struct specifier *wanted)
{
	const int by_fit = (int)fit_of(one, wanted) - (int)fit_of(other, wanted);

	return by_fit != 0 ? by_fit : (int)one->phase - (int)other->phase;
}

/* Among equals, the newest. NULL if none fits. */
static const struct job *find_best(const struct jobs *jobs, const struct specifier *wanted)
{
	const struct job *best = NULL;

	for (size_t i = 0; i < jobs->count; i++) {
		const struct job *job = &jobs->items[i];
		const int order = best ? compare(job, best, wanted) : 1;

		if (fit_of(job, wanted) != FIT_NONE &&
		    (order > 0 || (order == 0 && job->id > best->id)))
			best = job;
	}
	return best;
}

/* Lists as many of the jobs that are as good as `best` as there is room for, and counts all. */
static size_t list_equals(char **listing, const struct jobs *jobs, const struct job *best,
			  const struct specifier *wanted)
{
	size_t listed = 0;
	size_t count = 0;

	for (size_t i = 0; i < jobs->count; i++) {
		const struct job *job = &jobs->items[i];

		if (compare(job, best, wanted) == 0 &&
		    (count++ == 0 || strlen(*listing) < LISTING_MAX))
			memory_append(listing, "%s%s (%.60s)", listed++ ? ", " : "",
				      job_label(job).text,
				      job->phase == PHASE_QUEUED ? job->reason : job->nodes);
	}
	if (listed < count)
		memory_append(listing, " and %zu more", count - listed);
	return count;
}

bool choice_has_id(const struct jobs *jobs, const struct specifier *specifier)
{
	for (size_t i = 0; i < jobs->count; i++)
		if (fit_by_id(&jobs->items[i], specifier) != FIT_NONE)
			return true;
	return false;
}

bool choice_fits(const struct jobs *jobs, const struct specifier *specifier)
{
	return find_best(jobs, specifier);
}

static void name_live_jobs(struct error *err, const struct jobs *jobs)
{
	size_t count = 0;

	for (size_t i = 0; i < jobs->count; i++)
		if (jobs->items[i].phase != PHASE_ENDED && count++ < LISTED_MAX)
			error_set(err, "%s%s %.24s (%.20s)", err->text, count == 1 ? ":" : ",",
				  jobs->items[i].name, job_label(&jobs->items[i]).text);
	if (count > LISTED_MAX)
		error_set(err, "%s and %zu more", err->text, count - LISTED_MAX);
}

enum status choice_make(struct job *chosen, const struct jobs *jobs,
			const struct specifier *specifier, struct error *err)
{
	const struct job *best = find_best(jobs, specifier);
	AUTO_FREE char *listing = NULL;

	if (!best) {
		error_set(err, "you have no job %s \"%.100s\"; squeue --me lists yours",
			  specifier->form == FORM_NAME ? "named" : "with the id or name",
			  specifier->text);
		name_live_jobs(err, jobs);
		return STATUS_NO_JOB;
	}

	const size_t count = list_equals(&listing, jobs, best, specifier);

	if (count > 1 && best->phase == PHASE_QUEUED) {
		error_set(err, "\"%.100s\" fits %zu jobs, all queued: %s", specifier->text, count,
			  listing);
		error_add_remedy(err, "try again once one runs");
		return STATUS_NOT_READY;
	}
	if (count > 1 && best->phase != PHASE_ENDED) {
		error_set(err, "\"%.100s\" fits %zu jobs: %s; use one of these ids instead",
			  specifier->text, count, listing);
		return STATUS_AMBIGUOUS;
	}
	*chosen = *best;
	/* Queued tasks share one record, but messages should name the task that was asked for. */
	if (specifier->form == FORM_ARRAY_TASK && fit_by_id(best, specifier) == FIT_ID)
		chosen->array_task = specifier->part;
	return STATUS_OK;
}
