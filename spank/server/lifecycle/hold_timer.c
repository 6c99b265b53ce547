#include "hold_timer.h"

#include "common/util/clock.h"
#include "common/util/duration.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "spank/job/ranks/held.h"
#include "spank/server/base/log.h"

bool hold_timer_hear(struct hold_timer *timer, struct server *server)
{
	if (local_await(timer->socket, &timer->untold_status, sizeof(timer->untold_status), NULL, 0,
			0) < 0 ||
	    *server->job.task.target.facts.refusal.text) {
		timer->untold_status = 0;
		fd_close(&timer->socket);
		return false;
	}
	server->job.is_holding = true;
	return true;
}

/* The name includes the node, since a launcher on another node may use the same rank number. */
static void announce(struct hold_timer *timer, const struct server *server)
{
	log_to_job(
		"the task failed with status %d; holding job %u open for %s, and then for as long as someone is connected; connect with: ssh %u.%s.rank%u.%s",
		timer->untold_status, server->job.id, duration_text(server->job.hold).text,
		server->job.id, server->job.node, held_first_rank(&server->job),
		server->job.cluster.name);
	timer->untold_status = 0;
}

void hold_timer_renew(struct hold_timer *timer, const struct server *server)
{
	if (server->job.attach)
		timer->until = NEVER;
}

int64_t hold_timer_attend(struct hold_timer *timer, const struct server *server, bool in_use)
{
	if (timer->socket < 0 || !(server->job.attach || server->job.is_holding))
		return NEVER;
	run_clock_advance(&timer->clock, server->job.task.pid);
	if (timer->until == NEVER)
		timer->until =
			timer->clock.now +
			(server->job.attach ? STEP_LINGERS_MS : (int64_t)server->job.hold * 1000);
	/* The job is told how to connect only once a login can work. */
	if (timer->untold_status && server->is_prepared)
		announce(timer, server);
	if (in_use)
		hold_timer_renew(timer, server);
	if (in_use || timer->untold_status)
		return NEVER;
	if (timer->clock.now < timer->until)
		return run_clock_wake(&timer->clock, timer->until);
	fd_close(&timer->socket);
	return NEVER;
}
