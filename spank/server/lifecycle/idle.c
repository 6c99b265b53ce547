#include "idle.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/slurm/cluster.h"
#include "common/slurm/guard.h"
#include "common/slurm/job.h"
#include "common/util/clock.h"
#include "common/util/duration.h"
#include "common/util/worker.h"
#include "idle_watch.h"
#include "spank/server/base/log.h"

#define CONTROLLER_PATIENCE_S 60
#define START_EVERY_MS 1000

static void end_job(const struct server *server)
{
	AUTO_JOBS struct jobs jobs = { 0 };
	struct error err;

	if (cluster_load_job(&jobs, server->job.id, &err) == 0) {
		if (jobs.count == 0)
			return;
		log_to_job("ending job %s, as nobody has been connected for %s (--devssh-idle)",
			   job_label(jobs.items).text, duration_text(server->job.idle).text);
		/* Let the line be written before Slurm kills its writer. */
		clock_sleep(100);
		if (cluster_cancel(jobs.items, &err) == 0)
			return;
	}
	log_to_job(IDLE_SPARING, "end", err.text);
}

int64_t idle_attend(struct idle *idle, struct server *server, bool connected)
{
	const int kept[] = { log_descriptor(), server->job.environment };

	if (server->job.idle == 0 || connected) {
		worker_stop(&idle->watcher);
		return NEVER;
	}
	if (worker_runs(&idle->watcher))
		return NEVER;
	/* A watcher that died has spared the job, and the next one starts the time again. */
	if (clock_now() >= idle->next_start) {
		idle->next_start = clock_now() + START_EVERY_MS;
		idle->watcher.pid = worker_start(NULL, "devssh-idle", kept, COUNT_OF(kept));
		if (idle->watcher.pid == 0) {
			prctl(PR_SET_PDEATHSIG, SIGKILL);
			guard_arm("devssh", CONTROLLER_PATIENCE_S);
			cluster_open(&server->job.cluster);
			idle_watch(server);
			end_job(server);
			_exit(EXIT_SUCCESS);
		}
	}
	return idle->next_start;
}
