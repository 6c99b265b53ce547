#include "spank/server/lifecycle/idle.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/slurm/comment_tag.h"
#include "common/slurm/guard.h"
#include "common/util/clock.h"
#include "common/util/duration.h"
#include "spank/server/base/children.h"
#include "spank/server/base/log.h"

#define NOTICE_MAX_S 300
#define CONTROLLER_PATIENCE_S 60

/* Its logins are not known here, so while another server of the job runs, the job is in use. */
static bool has_another_server(const struct job *job, const struct server *server)
{
	AUTO_STEPS struct steps steps = { 0 };
	const uint32_t own = job->id == server->job ? server->step : STEP_NONE;
	struct comment_tag tag;
	struct error err;

	if (cluster_load_steps(&steps, job->id, &err) < 0)
		return true;
	for (size_t i = 0; i < steps.count; i++)
		if (steps.items[i].is_attach && steps.items[i].id != own)
			return true;
	return comment_tag_find(&tag, job->comment, job->id, job->restarts) &&
	       comment_tag_keep_live(&tag, &steps, own);
}

/* The first part of a heterogeneous job takes the others with it, so it goes last. */
static bool leads_a_served_part(const struct job *job, const struct server *server)
{
	AUTO_JOBS struct jobs jobs = { 0 };
	struct error err;

	if (job->het_id != job->id)
		return false;
	if (cluster_load_own_jobs(&jobs, &err) < 0)
		return true;
	for (size_t i = 0; i < jobs.count; i++)
		if (jobs.items[i].het_id == job->id && has_another_server(&jobs.items[i], server))
			return true;
	return false;
}

static void end_job(struct server *server)
{
	AUTO_JOBS struct jobs jobs = { 0 };
	struct error err;

	guard_arm("devssh", CONTROLLER_PATIENCE_S);
	cluster_open(&server->cluster);
	if (cluster_load_job(&jobs, server->job, &err) == 0) {
		if (jobs.count == 0 || has_another_server(jobs.items, server) ||
		    leads_a_served_part(jobs.items, server))
			return;
		log_to_job(server,
			   "ending job %s, as nobody has been connected for %s (--devssh-idle)",
			   job_label(jobs.items).text, duration_text(server->idle).text);
		if (cluster_cancel(jobs.items, &err) == 0)
			return;
	}
	log_to_job(server, "cannot end the idle job (%s); trying again later", err.text);
}

int64_t idle_attend(struct idle *idle, struct server *server, bool connected)
{
	const int64_t now = clock_now();

	if (server->idle == 0 || connected) {
		*idle = (struct idle){ 0 };
		return NEVER;
	}
	if (idle->since == 0)
		idle->since = now;

	const uint32_t notice = (uint32_t)clock_earlier((server->idle + 1) / 2, NOTICE_MAX_S);
	const int64_t end = idle->since + (int64_t)server->idle * 1000;
	const int64_t warning = end - (int64_t)notice * 1000;

	if (now < warning)
		return warning;
	if (!idle->warned)
		log_to_job(
			server,
			"nobody is connected, so the job will end in %s (--devssh-idle=%s); connect to keep it",
			duration_text(notice).text, duration_text(server->idle).text);
	idle->warned = true;
	if (now < end)
		return end;
	if (children_fork(NULL, "devssh-idle", &server->job_stderr, 1) == 0) {
		end_job(server);
		_exit(EXIT_SUCCESS);
	}
	/* Should the job outlast this, the time starts again. */
	*idle = (struct idle){ .since = now };
	return now;
}
