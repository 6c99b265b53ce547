#include "lookup.h"

#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "choice.h"
#include "common/auth/owner.h"
#include "common/site/site.h"
#include "common/slurm/cluster.h"
#include "common/slurm/guard.h"
#include "common/slurm/step.h"
#include "common/slurm/step_count.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/worker.h"
#include "output_path.h"

/* A job or step that has published nothing by this age is not about to. */
#define YOUNG_S 10

static enum status status_of(enum finding finding)
{
	switch (finding) {
	case FOUND_SERVER:
		return STATUS_OK;
	case FOUND_ENDED:
		return STATUS_NO_JOB;
	case FOUND_WAITING:
	case FOUND_STARTING:
		return STATUS_NOT_READY;
	default:
		return STATUS_FAILED;
	}
}

static bool is_unscheduled(const struct job *job)
{
	return job->phase == PHASE_QUEUED && strcmp(job->reason, "None") == 0;
}

static const char *remedy_for_queued(const struct job *job)
{
	if (strcmp(job->reason, "JobHeldUser") == 0)
		return "let it go with scontrol release, and try again once it runs";
	if (is_unscheduled(job))
		return "the scheduler has yet to look at it, so try again shortly";
	return "try again once it runs";
}

static void explain_end(const struct job *job, struct error *err)
{
	struct owner owner;
	AUTO_FREE char *output =
		owner_look_up(&owner, err) < 0 ? NULL : output_path_of(job, owner.name);

	error_set(err, "job %s has ended (%s): %s%s%.400s", job_label(job).text, job->base_state,
		  cluster_job_ending(job).text, output ? ", and its output is in " : "",
		  output ? output : "");
	error_add_remedy(err, "start a new one with --devssh");
}

static enum finding explain_phase(const struct job *job, struct error *err)
{
	const struct job_label label = job_label(job);

	/* Refuse before the user waits out the queue, if the job has only one partition. */
	if (job->phase == PHASE_QUEUED && !strchr(job->booking.partition, ',') &&
	    site_check_job(job, err) < 0)
		return FOUND_NOT_SERVED;
	if (job->phase == PHASE_ENDED) {
		explain_end(job, err);
		return FOUND_ENDED;
	}
	if (job->phase == PHASE_QUEUED) {
		error_set(err, "job %s is queued (%.300s)", label.text, job->reason);
		error_add_remedy(err, "%s", remedy_for_queued(job));
		return FOUND_WAITING;
	}
	if (job->phase == PHASE_SUSPENDED) {
		error_set(err, "job %s is suspended", label.text);
		error_add_remedy(err, "try again once it is resumed");
		return FOUND_WAITING;
	}

	const bool booting = strcmp(job->state, "CONFIGURING") == 0;

	error_set(err, "job %s is starting: %s", label.text,
		  booting ? "its nodes are powering up" : "its prolog is still running");
	error_add_remedy(err, "try again shortly");
	return booting ? FOUND_WAITING : FOUND_STARTING;
}

static bool has_attach_step(const struct steps *steps)
{
	for (size_t i = 0; i < steps->count; i++)
		if (steps->items[i].is_attach)
			return true;
	return false;
}

static bool is_young(const struct job *job, const struct steps *steps)
{
	for (size_t i = 0; i < steps->count; i++)
		if (steps->items[i].age < YOUNG_S && !steps->items[i].is_attach)
			return true;
	return job->age < YOUNG_S;
}

/* `places` name a step that was not seen to run. */
static bool step_may_come(const struct job *job, const struct places *places)
{
	AUTO_STEPS struct steps steps = { 0 };
	struct error unused;
	uint32_t used;

	if (places->step == STEP_NONE || step_is_named(places->step) ||
	    (*places->node && !cluster_lists_node(job->nodes, places->node)))
		return false;
	if (step_count_used(&used, job, &unused) < 0 || places->step >= used)
		return true;
	/* Its id is taken. The step has ended, unless it started a moment ago. */
	return cluster_load_steps(&steps, job->id, &unused) < 0 || step_find(&steps, places->step);
}

bool lookup_lacks_server(enum finding finding)
{
	return finding == FOUND_NO_SERVER_YET || finding == FOUND_NO_SERVER;
}

bool lookup_runs(enum finding finding)
{
	return finding == FOUND_SERVER || lookup_lacks_server(finding);
}

bool lookup_tag(struct comment_tag *server, const struct job *job)
{
	return comment_tag_find(server, job->comment, job->id, job->restarts) &&
	       cluster_lists_node(job->nodes, server->node);
}

static enum finding judge_server(struct outcome *outcome)
{
	const struct comment_tag *server = &outcome->server;

	if (strcmp(server->node, outcome->destination.node) != 0) {
		error_set(&outcome->message,
			  "job %s has its published server on %.100s, not %.100s",
			  outcome->label.text, server->node, outcome->destination.node);
		return FOUND_NO_SERVER;
	}
	if (!server->starting)
		return FOUND_SERVER;
	error_set(
		&outcome->message,
		"job %s is starting: its container is still being made on %s, which takes a while for a large image",
		outcome->label.text, server->node);
	error_add_remedy(&outcome->message, "try again shortly");
	return FOUND_STARTING;
}

static enum finding find_server(struct outcome *outcome, const struct job *job)
{
	struct comment_tag *server = &outcome->server;
	struct error *err = &outcome->message;
	AUTO_STEPS struct steps steps = { 0 };
	const bool published = lookup_tag(server, job);

	if ((!published || !step_is_named(server->step) || outcome->places.step != STEP_NONE) &&
	    cluster_load_steps(&steps, job->id, err) < 0) {
		guard_explain(err);
		return FOUND_NO_ANSWER;
	}

	const bool live = published && comment_tag_keep_live(server, &steps, STEP_NONE) &&
			  cluster_lists_node(job->nodes, server->node);

	if (!live && site_check_job(job, err) < 0)
		return FOUND_NOT_SERVED;
	if (destination_choose(&outcome->destination, job, &steps, &outcome->places,
			       live ? server->node : job->batch_node, err) < 0) {
		outcome->step_may_come = !step_find(&steps, outcome->places.step) &&
					 step_may_come(job, &outcome->places);
		return FOUND_NO_PLACE;
	}
	if (live)
		return judge_server(outcome);
	if (published)
		error_set(err, "job %s has no devssh server any more, as step %s has ended",
			  outcome->label.text, step_text(server->step).text);
	else
		error_set(err, "job %s is running but has no devssh server", outcome->label.text);
	error_add_remedy(
		err, "use --connect, which starts one, or %s",
		published ?
			"srun --devssh" :
			"submit it with --devssh (if you did, look for a \"devssh:\" line in its stderr)");
	outcome->tag_is_due = job->age < YOUNG_S && !has_attach_step(&steps);
	return is_young(job, &steps) ? FOUND_NO_SERVER_YET : FOUND_NO_SERVER;
}

static uint32_t oldest_named(const struct jobs *jobs, const char *name)
{
	uint32_t oldest = 0;

	for (size_t i = 0; i < jobs->count; i++) {
		const struct job *job = &jobs->items[i];
		const uint32_t id = job_submitted_as(job);

		if (job->phase != PHASE_ENDED && strcasecmp(job->name, name) == 0 &&
		    (oldest == 0 || id < oldest))
			oldest = id;
	}
	return oldest;
}

/* The list of all the user's jobs may be large, so an id is tried first. Digits may be a name too. */
static int load_candidates(struct jobs *jobs, const struct specifier *specifier, struct error *err)
{
	if (specifier->form != FORM_NAME) {
		if (cluster_load_family(jobs, specifier->id, err) < 0)
			return -1;
		if (choice_has_id(jobs, specifier))
			return 0;
	}
	return cluster_load_own_jobs(jobs, err);
}

/*
 * Finds the job's name in `text`: the whole text, or else the longest part that ends before a dot
 * and fits a job. Returns the rest, which names places. If no job fits, the name is the whole text.
 */
static const char *split(struct specifier *name, const struct jobs *jobs, const char *text)
{
	for (const char *end = strchr(text, '\0'); end;
	     end = memrchr(text, '.', (size_t)(end - text))) {
		AUTO_FREE char *part = memory_format("%.*s", (int)(end - text), text);
		struct error unused;

		if (specifier_parse(name, part, "", &unused) == 0 && choice_fits(jobs, name))
			return end;
	}
	specifier_parse(name, text, "", &(struct error){ 0 });
	return "";
}

/* `rest` is as in ".gpu07.host". Returns false, with the outcome filled in, if it is not valid. */
static bool take_places(struct outcome *outcome, const struct job *job, const char *rest,
			const char *domain)
{
	AUTO_FREE char *text =
		memory_format("%.*s", (int)specifier_length_without(rest, domain), rest);
	AUTO_LIST struct list nodes = { 0 };
	AUTO_STEPS struct steps steps = { 0 };
	struct error unused;

	if (!*text)
		return true;
	cluster_list_nodes(&nodes, job->nodes);
	outcome->status = places_parse(&outcome->places, text + 1, &nodes, &outcome->message);
	if (outcome->status == STATUS_OK)
		return true;
	outcome->finding = FOUND_NO_PLACE;
	if (job->phase == PHASE_RUNNING) {
		cluster_load_steps(&steps, job->id, &unused);
		destination_name_places(&outcome->message, job, &steps);
	}
	return false;
}

void lookup_once(struct outcome *outcome, const struct specifier *specifier)
{
	AUTO_JOBS struct jobs jobs = { 0 };
	struct error *err = &outcome->message;
	struct specifier name = *specifier;
	struct job job;

	*outcome = (struct outcome){ .finding = FOUND_NO_ANSWER,
				     .status = STATUS_FAILED,
				     .places = specifier->places };
	if (load_candidates(&jobs, specifier, err) < 0) {
		guard_explain(err);
		return;
	}

	const char *rest = split(&name, &jobs, specifier->text);

	name.is_first_part = specifier->is_first_part;
	outcome->oldest = oldest_named(&jobs, specifier->text);
	outcome->finding = FOUND_NO_CHOICE;
	outcome->status = choice_make(&job, &jobs, &name, err);
	if (outcome->status != STATUS_OK)
		return;
	outcome->label = job_label(&job);
	outcome->since_end = job.since_end;
	outcome->is_batch = *job.batch_node;
	outcome->has_several_nodes = cluster_count_nodes(job.nodes) > 1;
	outcome->is_unscheduled = is_unscheduled(&job);
	/* A job that does not run has no nodes yet, so an unknown place may still be one of them. */
	if (take_places(outcome, &job, rest, specifier->domain))
		outcome->oldest = oldest_named(&jobs, name.text);
	else if (job.phase == PHASE_RUNNING)
		return;
	outcome->finding =
		job.phase == PHASE_RUNNING ? find_server(outcome, &job) : explain_phase(&job, err);
	outcome->status = outcome->finding == FOUND_NO_PLACE && *rest ? STATUS_NO_JOB :
									status_of(outcome->finding);
}

void lookup_on_node(struct outcome *outcome, const char *node)
{
	struct specifier there = { .places = outcome->places };

	specifier_set_id(&there, outcome->destination.job);
	text_copy(there.places.node, sizeof(there.places.node), node);
	lookup_once(outcome, &there);
}

struct attempt {
	const struct specifier *specifier;
	struct outcome outcome;
};

static void make_attempt(void *data)
{
	struct attempt *attempt = data;

	lookup_once(&attempt->outcome, attempt->specifier);
}

void lookup_until(struct outcome *outcome, const struct specifier *specifier, int64_t deadline)
{
	struct attempt attempt = { specifier,
				   { .finding = FOUND_NO_ANSWER, .status = STATUS_FAILED } };

	/* The worker's answer, if it comes, replaces this. */
	error_set(&attempt.outcome.message, "the Slurm controller does not answer");
	error_add_remedy(&attempt.outcome.message,
			 "see scontrol ping, and try again once it is up");
	worker_run(make_attempt, &attempt, sizeof(attempt), deadline);
	*outcome = attempt.outcome;
}
