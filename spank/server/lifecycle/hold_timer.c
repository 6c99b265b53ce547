#include "hold_timer.h"

#include "common/util/clock.h"
#include "common/util/duration.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "spank/job/ranks/held.h"
#include "spank/server/base/log.h"

struct hold_timer hold_timer_begin(const struct server *server, int hold_socket)
{
	struct hold_timer timer = { .socket = server->job.attach || server->job.hold ? hold_socket :
										       -1,
				    .until = NEVER };

	hold_timer_renew(&timer, server, 0);
	return timer;
}

void hold_timer_task_began(const struct hold_timer *timer, const struct server *server)
{
	if (server->job.hold)
		local_send(timer->socket, NULL, 0, NULL, 0);
}

bool hold_timer_hear(struct hold_timer *timer, struct server *server, int64_t now)
{
	if (local_await(timer->socket, &timer->untold_status, sizeof(timer->untold_status), NULL, 0,
			0) < 0 ||
	    *server->job.task.target.facts.refusal.text) {
		timer->untold_status = 0;
		fd_close(&timer->socket);
		return false;
	}
	timer->until = now + (int64_t)server->job.hold * 1000;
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

void hold_timer_renew(struct hold_timer *timer, const struct server *server, int64_t now)
{
	if (server->job.attach)
		timer->until = now + STEP_LINGERS_MS;
}

int64_t hold_timer_attend(struct hold_timer *timer, const struct server *server, bool in_use,
			  int64_t now)
{
	/* The cluster's name comes when start-up has found that a login can work. */
	if (timer->untold_status && *server->job.cluster.name)
		announce(timer, server);
	if (server->job.attach && in_use)
		timer->until = NEVER;
	else if (timer->until == NEVER)
		hold_timer_renew(timer, server, now);
	if (timer->socket < 0 || in_use || timer->untold_status)
		return NEVER;
	if (now < timer->until)
		return timer->until;
	fd_close(&timer->socket);
	return NEVER;
}
