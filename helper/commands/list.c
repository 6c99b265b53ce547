#include "list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/slurm/cluster.h"
#include "common/slurm/guard.h"
#include "common/util/memory.h"
#include "helper/connect/endpoint.h"
#include "helper/find/lookup.h"
#include "helper/submit/saved_scripts.h"
#include "list_format.h"

static bool names_server(struct comment_tag *server, const struct job *job)
{
	return job->phase == PHASE_RUNNING && lookup_tag(server, job);
}

/* The list of all the cluster's steps or nodes is large, so ask for it only to save requests. */
static int load_details(struct steps *steps, struct nodes *nodes, const struct jobs *jobs,
			struct error *err)
{
	struct comment_tag server = { 0 };
	struct comment_tag first = { 0 };
	bool many_nodes = false;
	size_t doubtful = 0;
	uint32_t doubtful_job = 0;

	for (size_t i = 0; i < jobs->count; i++) {
		if (!names_server(&server, &jobs->items[i]))
			continue;
		if (!*first.node)
			first = server;
		many_nodes = many_nodes || strcmp(first.node, server.node) != 0 ||
			     (server.earlier.port && strcmp(first.node, server.earlier.node) != 0);
		if (!step_is_named(server.step) && !jobs->items[i].has_step_manager) {
			doubtful++;
			doubtful_job = server.job;
		}
	}
	if (*first.node)
		cluster_load_nodes(nodes, many_nodes ? NULL : first.node);
	return doubtful ? cluster_load_steps(steps, doubtful > 1 ? EVERY_JOB : doubtful_job, err) :
			  0;
}

static struct listed_job row_of(const struct job *job, const struct steps *steps,
				const struct nodes *nodes)
{
	struct listed_job row = { .job = *job };
	struct endpoint endpoint;
	struct comment_tag server;
	struct error unused;
	AUTO_STEPS struct steps managed = { 0 };

	if (!names_server(&server, job))
		return row;
	if (job->has_step_manager && !step_is_named(server.step) &&
	    cluster_load_steps(&managed, job->id, &unused) == 0)
		steps = &managed;
	if (!comment_tag_keep_live(&server, steps, STEP_NONE) || server.starting ||
	    !cluster_lists_node(job->nodes, server.node))
		return row;
	if (endpoint_among(&endpoint, &server, nodes, &unused) == 0)
		snprintf(row.endpoint, sizeof(row.endpoint), "%s:%u", endpoint.host, endpoint.port);
	return row;
}

static bool has_live_job(const struct jobs *jobs, const char *name)
{
	for (size_t i = 0; i < jobs->count; i++)
		if (jobs->items[i].phase != PHASE_ENDED &&
		    strcasecmp(jobs->items[i].name, name) == 0)
			return true;
	return false;
}

static struct listed_job row_of_script(const char *name)
{
	return (struct listed_job){ .job = { .name = name,
					     .phase = PHASE_QUEUED,
					     .state = "NOT_SUBMITTED",
					     .reason = "",
					     .nodes = "" } };
}

static int order(uint32_t one, uint32_t other)
{
	return (one > other) - (one < other);
}

static int by_label(const void *one, const void *other)
{
	const struct job *first = one;
	const struct job *second = other;
	const int by_submission = order(job_submitted_as(first), job_submitted_as(second));

	if (by_submission != 0)
		return by_submission;
	return first->array_id ? order(first->array_task, second->array_task) :
				 order(first->id, second->id);
}

enum status list_run(struct invocation *call, struct error *err)
{
	const char *const *given = call->options.given;
	const enum list_format format = given[OPTION_JSON]  ? FORMAT_JSON :
					given[OPTION_NAMES] ? FORMAT_NAMES :
							      FORMAT_TABLE;
	AUTO_JOBS struct jobs jobs = { 0 };
	AUTO_STEPS struct steps steps = { 0 };
	AUTO_NODES struct nodes nodes = { 0 };
	const bool with_endpoints = format != FORMAT_NAMES;

	if (cluster_load_own_jobs(&jobs, err) < 0 ||
	    (with_endpoints && load_details(&steps, &nodes, &jobs, err) < 0)) {
		guard_explain(err);
		return STATUS_FAILED;
	}

	AUTO_FREE struct listed_job *rows = NULL;
	AUTO_LIST struct list scripts = { 0 };
	size_t count = 0;

	qsort(jobs.items, jobs.count, sizeof(*jobs.items), by_label);
	for (size_t i = 0; i < jobs.count; i++) {
		const struct job *job = &jobs.items[i];

		if (job->phase != PHASE_ENDED)
			*ARRAY_ADD(rows, count) = with_endpoints ?
							  row_of(job, &steps, &nodes) :
							  (struct listed_job){ .job = *job };
	}
	saved_scripts_list(&scripts);
	for (size_t i = 0; i < scripts.count; i++)
		if (!has_live_job(&jobs, scripts.items[i]))
			*ARRAY_ADD(rows, count) = row_of_script(scripts.items[i]);
	list_format_write(call->out, rows, count, format);
	return STATUS_OK;
}
