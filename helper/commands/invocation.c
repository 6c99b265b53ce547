#include "invocation.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/slurm/guard.h"
#include "common/util/clock.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "helper/connect/rank.h"
#include "helper/find/cluster_choice.h"
#include "helper/submit/directives.h"
#include "helper/submit/saved_scripts.h"
#include "place_wait.h"

/* Short enough for the message to reach an IDE, which gives up after 15 s. */
#define CONTROLLER_S 8

/* The variable by which Slurm's own command would choose; NULL for a command about this host. */
static const char *clusters_variable(const struct invocation *call, enum job_use use)
{
	const char *general = getenv("SLURM_CLUSTERS");

	if (call->submission.script.path)
		return general ? general : getenv("SBATCH_CLUSTERS");
	return *call->options.job.text || use == JOBS_LISTS ? general : NULL;
}

static struct cluster_choice choose_cluster(struct invocation *call, enum job_use use)
{
	const char *const *given = call->options.given;
	const char *script = call->submission.script.text;
	AUTO_FREE char *directive = script ? directives_clusters(script) : NULL;
	const struct cluster_hints hints = { call->cluster.name, given[OPTION_CLUSTERS],
					     given[OPTION_SUFFIX], clusters_variable(call, use),
					     directive };
	const struct cluster_choice choice = cluster_choice_make(&hints);
	struct specifier *job = &call->options.job;

	call->submission.names_cluster =
		!choice.is_own || (hints.variable && *hints.variable) || directive;
	/* People paste JOB.CLUSTER from a message. */
	if (!call->is_resolver)
		snprintf(job->domain, sizeof(job->domain), ".%.127s", choice.name);
	return choice;
}

static void read_script(struct invocation *call, enum job_use use)
{
	struct submit_request *submission = &call->submission;
	const char *given = call->options.given[OPTION_SUBMIT];
	AUTO_FREE char *saved =
		!given && use == JOBS_STARTS ?
			saved_scripts_find(&submission->saved_job, &call->options.job) :
			NULL;

	submission->cluster = &call->cluster;
	submission->is_saved = saved;
	if (given || saved)
		submission->script = script_file_read(given ? given : saved);
}

int invocation_open_cluster(struct invocation *call, enum job_use use, struct error *err)
{
	guard_arm(PROGRAM, CONTROLLER_S);
	cluster_open(&call->cluster);

	/* Twice: JOB may end in the cluster's name, and its script may then name another cluster. */
	choose_cluster(call, use);
	read_script(call, use);

	const struct cluster_choice choice = choose_cluster(call, use);

	if (choice.among_several && use == JOBS_LISTS)
		text_print(STDERR_FILENO,
			   PROGRAM ": of SLURM_CLUSTERS, only %s is listed; add -M for another",
			   choice.name);
	return choice.is_own ? 0 : cluster_switch(&call->cluster, choice.name, err);
}

bool invocation_job_runs(const struct invocation *call, struct error *err)
{
	if (!lookup_runs(call->found.finding))
		*err = call->found.message;
	return lookup_runs(call->found.finding);
}

bool invocation_find_job(struct invocation *call, struct error *err)
{
	wait_for_job(&call->found, &call->options.job, &(struct waiter){ 0 }, NULL, NULL);
	if (lookup_runs(call->found.finding) && call->found.places.rank != RANK_NONE)
		rank_locate(&call->found);
	return invocation_job_runs(call, err);
}

bool invocation_find_place(struct invocation *call, struct error *err)
{
	const char *const *given = call->options.given;
	const bool submits = call->submission.script.path;
	struct specifier job = call->options.job;
	struct waiter waiter = { 0 };

	if (given[OPTION_WAIT] || submits)
		waiter_begin(&waiter, call->options.wait_seconds);
	waiter.ends_with_stdin = call->is_first_hop;
	if (!submits || submit_if_absent(&call->found, &job, &call->submission, &waiter)) {
		/* A job that was just submitted goes by its id. Any other may have run for days. */
		const bool ran_already =
			call->submission.is_saved && job.form == FORM_NAME &&
			(lookup_runs(call->found.finding) || call->found.finding == FOUND_NO_PLACE);
		const struct place_request request = {
			.job = &job,
			.on_all_ranks = given[OPTION_ALL],
			.waits_for_absent = given[OPTION_WAIT] || (submits && !ran_already),
		};

		place_wait(&call->found, &request, &waiter);
		/* The usual remedy is to submit a job with --devssh, which was just done. */
		if (submits && call->found.finding == FOUND_ENDED)
			call->found.message = error_cause(call->found.message);
		if (submits && call->found.finding == FOUND_NOT_SERVED)
			error_add_remedy(
				&call->found.message,
				"nothing stops the job there when it is idle, so scancel %s",
				call->found.label.text);
	}
	waiter_end(&waiter);
	return invocation_job_runs(call, err);
}

int invocation_open_route(struct invocation *call, struct route *route, struct error *err)
{
	*route = (struct route){ .found = &call->found,
				 .purpose = places_purpose(&call->found.places) };

	const int fd = route_open(route, err);

	if (fd < 0)
		call->found.status =
			invocation_script_has_ended(call, err) ? STATUS_NO_JOB : STATUS_FAILED;
	return fd;
}

/* The server of a script that fails goes a moment before the controller hears of the failure. */
bool invocation_script_has_ended(const struct invocation *call, struct error *err)
{
	const int64_t deadline = clock_now() + CONTROLLER_BRIEF_MS;
	struct specifier job = { .places = PLACES_NONE };
	struct outcome outcome;

	specifier_set_id(&job, call->found.destination.job);
	for (int64_t pause = 0; call->submission.is_saved && clock_now() + pause < deadline;
	     pause = clock_back_off(pause, CONTROLLER_BRIEF_MS)) {
		clock_sleep(pause);
		lookup_until(&outcome, &job, deadline);
		if (outcome.finding == FOUND_ENDED) {
			*err = error_cause(outcome.message);
			return true;
		}
	}
	return false;
}

enum status invocation_print(struct invocation *call, char *text)
{
	AUTO_FREE char *owned = text;

	if (!owned)
		return STATUS_FAILED;
	fputs(owned, call->out);
	return STATUS_OK;
}
