#include "publish.h"

#include <string.h>

#include "common/slurm/command.h"
#include "common/slurm/comment_tag.h"
#include "common/slurm/step.h"
#include "common/util/clock.h"
#include "common/util/memory.h"
#include "common/util/tcp.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "spank/job/container/evidence.h"
#include "spank/job/process/job_processes.h"

/* It goes by the executable, wherever that is: an image may bring its own. */
static bool scontrol_runs(const struct server *server)
{
	AUTO_JOB_PROCESSES struct job_processes in_job = job_processes_list(server->job.id);

	for (size_t i = 0; i < in_job.count; i++)
		if (command_is(process_link(in_job.items[i].process.pid, "exe").text, "scontrol"))
			return true;
	return false;
}

/*
 * Slurm can only replace a comment whole, so a change between our reading and writing is lost.
 * Scripts set theirs just as we start, so we let any scontrol of the job's go first.
 */
static int load_to_change(struct jobs *jobs, const struct server *server, struct error *err)
{
	const int64_t deadline = clock_now() + CONTROLLER_BRIEF_MS;

	do {
		while (scontrol_runs(server) && clock_now() < deadline)
			clock_sleep(GLANCE_MS);
		if (cluster_require_job(jobs, server->job.id, err) < 0)
			return -1;
	} while (scontrol_runs(server) && clock_now() < deadline);
	return 0;
}

static bool holds_our_tag(const struct job *job, const struct server *server,
			  struct comment_tag *tag)
{
	return comment_tag_find(tag, job->comment, job->id, job->restarts) &&
	       tag->step == server->job.step && tag->port == server->port;
}

/* Finds the published server of another step that still runs. */
static bool find_other(struct comment_tag *other, const struct job *job,
		       const struct server *server)
{
	AUTO_STEPS struct steps steps = { 0 };
	struct error err;

	if (!comment_tag_find(other, job->comment, job->id, job->restarts) ||
	    (other->step == server->job.step && !other->earlier.port))
		return false;
	return cluster_load_steps(&steps, job->id, &err) == 0 &&
	       comment_tag_keep_live(other, &steps, server->job.step);
}

static struct comment_tag own_tag(const struct server *server)
{
	AUTO_LIST struct list environment = { 0 };
	struct comment_tag tag = { .port = server->port,
				   .job = server->job.id,
				   .step = server->job.step,
				   .has_seen = server->job.idle > 0 };

	list_read(&environment, server->job.environment);
	text_copy(tag.node, sizeof(tag.node), server->job.node);
	tcp_own_address(tag.address, sizeof(tag.address),
			variables_get(&environment, "SLURM_LAUNCH_NODE_IPADDR"));
	return tag;
}

static void set_earlier(struct comment_tag *tag, const struct comment_tag *earlier)
{
	tag->earlier = (struct earlier_server){ .port = earlier->port, .step = earlier->step };
	text_copy(tag->earlier.node, sizeof(tag->earlier.node), earlier->node);
}

/* Leaves our own server in a newer one's tag, unless that names a later one to fall back on. */
static void stand_behind(struct comment_tag *newer, const struct comment_tag *own,
			 const struct job *job)
{
	struct error err;

	if (newer->earlier.port && !step_is_newer(own->step, newer->earlier.step))
		return;
	set_earlier(newer, own);
	newer->has_seen = newer->has_seen || own->has_seen;
	newer->has_container = newer->has_container || own->has_container;

	AUTO_FREE char *comment = comment_tag_replace(job->comment, newer);

	if (strlen(comment) <= COMMENT_MAX)
		cluster_set_comment(job->id, comment, &err);
}

static bool is_published(const struct job *job, const struct server *server,
			 const struct comment_tag *own)
{
	struct comment_tag tag;

	return holds_our_tag(job, server, &tag) && tag.starting == own->starting &&
	       tag.place == own->place && tag.has_container == own->has_container;
}

enum publish_result publish_tag(const struct server *server, bool starting, struct job_label *label,
				struct error *err)
{
	AUTO_JOBS struct jobs jobs = { 0 };
	struct comment_tag own = own_tag(server);

	if (load_to_change(&jobs, server, err) < 0)
		return PUBLISH_UNREACHED;
	*label = job_label(jobs.items);
	evidence_exchange(&server->job, jobs.items, &own);
	own.restart = jobs.items->restarts;
	own.starting = starting;
	if (is_published(jobs.items, server, &own))
		return PUBLISH_DONE;

	struct comment_tag other;

	if (find_other(&other, jobs.items, server)) {
		if (server->inherited)
			return PUBLISH_OUTRANKED;
		if (step_is_newer(other.step, server->job.step)) {
			if (!starting)
				stand_behind(&other, &own, jobs.items);
			return PUBLISH_OUTRANKED;
		}
		set_earlier(&own, &other);
		own.has_seen = own.has_seen || other.has_seen;
		own.seen = other.seen;
	}

	AUTO_FREE char *comment = comment_tag_replace(jobs.items->comment, &own);
	struct error refusal = {
		.text = "it was changed on the way, perhaps by a job_submit plugin"
	};

	if (strlen(comment) > COMMENT_MAX) {
		error_set(err, "the job's comment is too full");
		return PUBLISH_REFUSED;
	}
	cluster_set_comment(server->job.id, comment, &refusal);
	/* Only reading it back tells a refusal from an outage, or shows what a site's hook did. */
	if (cluster_require_job(&jobs, server->job.id, err) < 0)
		return PUBLISH_UNREACHED;
	if (is_published(jobs.items, server, &own))
		return PUBLISH_DONE;
	error_set(err, "Slurm refused the job's comment: %s", refusal.text);
	return PUBLISH_REFUSED;
}

void publish_to_stdout(const struct server *server)
{
	const struct comment_tag own = own_tag(server);
	AUTO_FREE char *word = comment_tag_replace("", &own);

	text_print(server->job_stdout, "%s", word);
}

/* No resolver believes the tag of a step that has ended, but the job's next server learns from it. */
static bool informs_next_server(const struct comment_tag *tag)
{
	return !step_is_named(tag->step) && (tag->place != SAID_NOTHING || tag->has_container);
}

void publish_withdraw(const struct server *server, uint32_t last_login)
{
	AUTO_JOBS struct jobs jobs = { 0 };
	struct comment_tag tag;
	struct error err;

	if (load_to_change(&jobs, server, &err) < 0 || jobs.items->phase == PHASE_ENDED ||
	    !comment_tag_find(&tag, jobs.items->comment, server->job.id, jobs.items->restarts))
		return;

	const bool ours = holds_our_tag(jobs.items, server, &tag);

	if (tag.has_seen && last_login > tag.seen)
		tag.seen = last_login;
	else if (!ours)
		return;

	const bool stays = !ours || comment_tag_fall_back(&tag) || informs_next_server(&tag);
	AUTO_FREE char *comment = comment_tag_replace(jobs.items->comment, stays ? &tag : NULL);

	cluster_set_comment(server->job.id, comment, &err);
}
