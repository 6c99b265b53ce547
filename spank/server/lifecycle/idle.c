#include "spank/server/lifecycle/idle.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/slurm/cluster.h"
#include "common/slurm/guard.h"
#include "common/slurm/job.h"
#include "common/util/clock.h"
#include "common/util/duration.h"
#include "common/util/worker.h"
#include "spank/server/base/children.h"
#include "spank/server/base/log.h"
#include "spank/server/lifecycle/last_login.h"
#include "spank/server/lifecycle/run_clock.h"

#define NOTICE_MAX_S 300
#define CONTROLLER_PATIENCE_S 60
#define SPARING "cannot %s the idle job (%s); trying again later"

static uint32_t notice_of(const struct server *server)
{
	return (uint32_t)clock_earlier((server->idle + 1) / 2, NOTICE_MAX_S);
}

static int64_t quiet_before_warning(const struct server *server)
{
	return (int64_t)(server->idle - notice_of(server)) * 1000;
}

static bool fork_child(struct worker *worker, struct server *server)
{
	const int kept[] = { log_descriptor(), server->task.job_environment };

	if (children_fork(worker, "devssh-idle", kept, COUNT_OF(kept)) != 0)
		return false;
	guard_arm("devssh", CONTROLLER_PATIENCE_S);
	cluster_open(&server->cluster);
	return true;
}

static void ask(const struct server *server, int channel)
{
	struct error err;
	const int64_t ago = last_login_in_job(server, &err);

	if (ago < 0)
		log_to_job(SPARING, "be sure that nobody is in", err.text);
	else
		send(channel, &ago, sizeof(ago), MSG_NOSIGNAL);
}

static void end_job(const struct server *server)
{
	AUTO_JOBS struct jobs jobs = { 0 };
	struct error err;

	if (cluster_load_job(&jobs, server->job, &err) == 0) {
		if (jobs.count == 0)
			return;
		log_to_job("ending job %s, as nobody has been connected for %s (--devssh-idle)",
			   job_label(jobs.items).text, duration_text(server->idle).text);
		/* For the line to be written before Slurm kills its writer. */
		clock_sleep(100);
		if (cluster_cancel(jobs.items, &err) == 0)
			return;
	}
	log_to_job(SPARING, "end", err.text);
}

/* The time starts again, from `ago`. All that was suspended is taken to have come since then. */
static void restart(struct idle *idle, const struct run_clock *clock, int64_t ago)
{
	const int64_t suspended = (clock->read_at - idle->since_real) - (clock->now - idle->since);

	idle->since = clock->now - (ago > suspended && ago > 0 ? ago - suspended : 0);
	idle->since_real = clock->read_at - ago;
	idle->warned = false;
}

int64_t idle_attend(struct idle *idle, struct server *server, bool connected,
		    const struct run_clock *clock)
{
	if (server->idle == 0 || connected) {
		idle->since_real = 0;
		/* Whatever it finds is out of date. */
		worker_finish(&idle->asker, &(int64_t){ 0 }, sizeof(int64_t), 0);
		return NEVER;
	}
	if (idle->since_real == 0)
		restart(idle, clock, 0);

	const int64_t due = idle->since + (idle->warned ? (int64_t)server->idle * 1000 :
							  quiet_before_warning(server));

	if (clock->now < due)
		return due;
	if (idle->asker.channel < 0 && fork_child(&idle->asker, server)) {
		ask(server, idle->asker.channel);
		_exit(EXIT_SUCCESS);
	}
	/* The clock must go on ticking. */
	return NEVER - 1;
}

void idle_hear(struct idle *idle, struct server *server, const struct run_clock *clock)
{
	int64_t ago = 0;

	/* With no answer, the job is spared. */
	worker_finish(&idle->asker, &ago, sizeof(ago), 0);
	if (ago < clock->read_at - idle->since_real) {
		restart(idle, clock, ago);
	} else if (!idle->warned) {
		log_to_job(
			"nobody is connected, so the job will end in %s (--devssh-idle=%s); connect to keep it",
			duration_text(notice_of(server)).text, duration_text(server->idle).text);
		idle->warned = true;
		idle->since = clock->now - quiet_before_warning(server);
	} else {
		if (fork_child(NULL, server)) {
			end_job(server);
			_exit(EXIT_SUCCESS);
		}
		restart(idle, clock, 0);
	}
}
