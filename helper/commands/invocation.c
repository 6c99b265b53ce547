#include "invocation.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/slurm/guard.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "helper/connect/rank.h"
#include "helper/find/cluster_choice.h"
#include "helper/submit/submit.h"
#include "place_wait.h"

/* Short enough for the message to reach an IDE, which gives up after 15 s. */
#define CONTROLLER_S 8

/* The one by which Slurm's own command would choose. What concerns this host itself takes none. */
static const char *clusters_variable(const struct options *options, bool lists_jobs)
{
	const char *general = getenv("SLURM_CLUSTERS");

	if (options->given[OPTION_SUBMIT])
		return general ? general : getenv("SBATCH_CLUSTERS");
	return *options->job.text || lists_jobs ? general : NULL;
}

int invocation_open_cluster(struct invocation *call, bool lists_jobs, struct error *err)
{
	const char *const *given = call->options.given;
	struct specifier *job = &call->options.job;

	guard_arm(PROGRAM, CONTROLLER_S);
	cluster_open(&call->cluster);
	call->own = call->cluster;

	AUTO_FREE char *directive =
		given[OPTION_SUBMIT] ? submit_script_clusters(given[OPTION_SUBMIT]) : NULL;
	const struct cluster_hints hints = { call->own.name, given[OPTION_CLUSTERS],
					     given[OPTION_SUFFIX],
					     clusters_variable(&call->options, lists_jobs),
					     directive };
	const struct cluster_choice choice = cluster_choice_make(&hints);

	call->sbatch_needs_name =
		!choice.is_own || (hints.variable && *hints.variable) || directive;
	if (choice.among_several && lists_jobs)
		text_print(STDERR_FILENO,
			   PROGRAM ": of SLURM_CLUSTERS, only %s is listed; add -M for another",
			   choice.name);
	if (!choice.is_own && cluster_switch(&call->cluster, choice.name, err) < 0)
		return -1;
	/* People paste JOB.CLUSTER from a message. */
	if (!call->is_resolver)
		snprintf(job->domain, sizeof(job->domain), ".%s", call->cluster.name);
	return 0;
}

const char *invocation_elsewhere(const struct invocation *call)
{
	return strcmp(call->cluster.name, call->own.name) == 0 ? NULL : call->cluster.name;
}

bool invocation_job_runs(const struct invocation *call, struct error *err)
{
	if (!lookup_runs(call->found.finding))
		*err = call->found.message;
	return lookup_runs(call->found.finding);
}

bool invocation_find_job(struct invocation *call, struct error *err)
{
	wait_briefly(&call->found, &call->options.job);
	if (lookup_runs(call->found.finding) && call->found.places.rank != RANK_NONE)
		rank_locate(&call->found, invocation_elsewhere(call));
	return invocation_job_runs(call, err);
}

bool invocation_find_place(struct invocation *call, struct error *err)
{
	const char *const *given = call->options.given;
	const char *script = given[OPTION_SUBMIT];
	const struct submit_target target = { &call->cluster, call->sbatch_needs_name };
	struct specifier job = call->options.job;
	struct place_request request = { &job, &call->cluster, invocation_elsewhere(call),
					 given[OPTION_ALL] };
	struct waiter waiter;

	if (!given[OPTION_WAIT] && !script) {
		place_wait(&call->found, &request, NULL);
		return invocation_job_runs(call, err);
	}
	waiter_begin(&waiter, call->options.wait_seconds);
	if (!script || submit_if_absent(&call->found, &job, script, target, &waiter)) {
		/* sbatch may have sent the job to another cluster. */
		request.elsewhere = invocation_elsewhere(call);
		place_wait(&call->found, &request, &waiter);
	}
	waiter_end(&waiter);
	return invocation_job_runs(call, err);
}

enum status invocation_print(char *text, struct error *err)
{
	AUTO_FREE char *owned = text;

	if (!owned)
		return STATUS_FAILED;
	if (fd_write_all(STDOUT_FILENO, owned, strlen(owned)) == 0)
		return STATUS_OK;
	error_set(err, "cannot write to stdout: %s", strerror(errno));
	return STATUS_FAILED;
}
