#include "idle.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/slurm/cluster.h"
#include "common/slurm/guard.h"
#include "common/slurm/job.h"
#include "common/util/clock.h"
#include "common/util/duration.h"
#include "common/util/worker.h"
#include "idle_watch.h"
#include "spank/job/process/children.h"
#include "spank/server/base/log.h"

#define CONTROLLER_PATIENCE_S 60
#define START_EVERY_MS 1000

static bool fork_child(struct worker *worker, struct server *server)
{
	const int kept[] = { log_descriptor(), server->job.environment };

	if (children_fork(worker, "devssh-idle", kept, COUNT_OF(kept)) != 0)
		return false;
	guard_arm("devssh", CONTROLLER_PATIENCE_S);
	cluster_open(&server->job.cluster);
	return true;
}

static void end_job(const struct server *server)
{
	AUTO_JOBS struct jobs jobs = { 0 };
	struct error err;

	if (cluster_load_job(&jobs, server->job.id, &err) == 0) {
		if (jobs.count == 0)
			return;
		log_to_job("ending job %s, as nobody has been connected for %s (--devssh-idle)",
			   job_label(jobs.items).text, duration_text(server->job.idle).text);
		/* For the line to be written before Slurm kills its writer. */
		clock_sleep(100);
		if (cluster_cancel(jobs.items, &err) == 0)
			return;
	}
	log_to_job(IDLE_SPARING, "end", err.text);
}

void idle_stop(struct idle *idle)
{
	worker_finish(&idle->watcher, &(char){ 0 }, 1, 0);
}

int64_t idle_attend(struct idle *idle, struct server *server, bool connected)
{
	if (server->job.idle == 0 || connected) {
		idle_stop(idle);
		return NEVER;
	}
	if (idle->watcher.channel < 0 && clock_now() >= idle->next_start) {
		idle->next_start = clock_now() + START_EVERY_MS;
		if (fork_child(&idle->watcher, server)) {
			if (idle_watch(server, idle->watcher.channel))
				worker_answer(&idle->watcher, "", 1);
			_exit(EXIT_SUCCESS);
		}
	}
	return idle->watcher.channel < 0 ? idle->next_start : NEVER;
}

void idle_hear(struct idle *idle, struct server *server)
{
	/* If the watcher has died, the job is spared, and the next one starts the time again. */
	if (worker_finish(&idle->watcher, &(char){ 0 }, 1, 0) && fork_child(NULL, server)) {
		end_job(server);
		_exit(EXIT_SUCCESS);
	}
}
