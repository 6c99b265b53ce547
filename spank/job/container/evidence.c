#include "evidence.h"

#include <stdio.h>

#include "common/slurm/intent.h"
#include "common/util/clock.h"
#include "common/util/memory.h"
#include "common/util/worker.h"

/* The record needs no lock: it only gains facts, and every writer has the same ones. */
struct evidence_record {
	enum place_option place;
	struct sign in_script, variable;
	bool had_container;
	_Atomic bool is_complete;
	_Atomic int64_t next_question;
};

void evidence_open(struct job_context *job)
{
	AUTO_LIST struct list environment = { 0 };

	job->evidence = memory_share(sizeof(*job->evidence));
	job->evidence->place = job->place;
	list_read(&environment, job->environment);
	evidence_add_variable(job, signs_in_environment(environment.items));
}

void evidence_add_container(const struct job_context *job)
{
	job->evidence->had_container = true;
}

void evidence_add_variable(const struct job_context *job, struct sign variable)
{
	if (*variable.text && !*job->evidence->variable.text)
		job->evidence->variable = variable;
}

static void add_intent(const struct job_context *job, const struct intent *intent)
{
	struct evidence_record *record = job->evidence;

	if (record->place == SAID_NOTHING)
		record->place = intent->place;
	if (*intent->script.container.text)
		record->in_script = intent->script.container;
	if (intent->had_container)
		record->had_container = true;
	if (intent->is_complete)
		record->is_complete = true;
}

void evidence_exchange(const struct job_context *job, const struct job *published,
		       struct comment_tag *own)
{
	const struct intent intent = intent_of(published, job->node);
	const struct evidence_record *record = job->evidence;

	add_intent(job, &intent);
	own->place = record->place;
	/* Any server can read the script, but not our variables. */
	own->has_container = record->had_container || *record->variable.text;
}

struct evidence evidence_so_far(const struct job_context *job)
{
	const struct evidence_record *record = job->evidence;
	struct evidence evidence = { .is_complete = record->is_complete };
	const size_t size = sizeof(evidence.reason);

	evidence.place = record->place;
	if (evidence.place == SAID_CONTAINER)
		snprintf(evidence.reason, size, "it has --devssh-place=container");
	else if (*record->in_script.text)
		snprintf(evidence.reason, size, "its script has %s", record->in_script.text);
	else if (*record->variable.text)
		snprintf(evidence.reason, size, "it sets %s", record->variable.text);
	else if (record->had_container)
		snprintf(evidence.reason, size, "it has started one, or asked for one");
	return evidence;
}

/* In a worker, which shares the record. */
static void ask_controller(void *data)
{
	const struct job_context *job = *(const struct job_context **)data;
	AUTO_JOBS struct jobs jobs = { 0 };
	struct intent intent = { 0 };
	struct cluster cluster;
	struct error unused;

	cluster_open(&cluster);
	/* The script does not change, so later only the tag is read. */
	if (!job->evidence->is_complete)
		intent_load(&intent, job->id, job->node, &unused);
	else if (cluster_load_job(&jobs, job->id, &unused) == 0 && jobs.count > 0)
		intent = intent_of(jobs.items, NULL);
	add_intent(job, &intent);
}

struct evidence evidence_gather(const struct job_context *job)
{
	struct evidence_record *record = job->evidence;
	const struct evidence known = evidence_so_far(job);
	/* Another server may have seen a container since, and said so in the tag. */
	const bool may_be_stale = !*known.reason;

	if (known.place != SAID_NOTHING || (known.is_complete && !may_be_stale) ||
	    clock_now() < record->next_question)
		return known;
	worker_run(ask_controller, &job, sizeof(const struct job_context *),
		   clock_now() + CONTROLLER_BRIEF_MS);
	record->next_question = clock_now() + CONTROLLER_PAUSE_MS;
	return evidence_so_far(job);
}
