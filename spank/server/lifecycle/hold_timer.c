#include "spank/server/lifecycle/hold_timer.h"

#include <sys/socket.h>

#include "common/util/clock.h"
#include "common/util/duration.h"
#include "common/util/fd.h"
#include "spank/server/base/log.h"

/* Long enough for an IDE's next connection, or the next scp of a loop. */
#define ATTACH_LINGERS_MS 15000

struct hold_timer hold_timer_begin(const struct server *server, int hold_socket)
{
	struct hold_timer timer = { server->attach || server->hold ? hold_socket : -1, NEVER };

	hold_timer_renew(&timer, server, 0);
	return timer;
}

void hold_timer_task_began(const struct hold_timer *timer, const struct server *server)
{
	if (server->hold)
		send(timer->socket, "", 1, MSG_NOSIGNAL);
}

void hold_timer_hear(struct hold_timer *timer, const struct server *server, int64_t now)
{
	unsigned char status;

	if (recv(timer->socket, &status, 1, MSG_DONTWAIT) != 1 ||
	    *server->task.target.facts.refusal.text) {
		fd_close(&timer->socket);
		return;
	}
	timer->until = now + (int64_t)server->hold * 1000;
	log_to_job(
		"the task failed with status %u; holding job %u open for %s, and then for as long as someone is connected",
		status, server->job, duration_text(server->hold).text);
}

void hold_timer_renew(struct hold_timer *timer, const struct server *server, int64_t now)
{
	if (server->attach)
		timer->until = now + ATTACH_LINGERS_MS;
}

int64_t hold_timer_attend(struct hold_timer *timer, const struct server *server, bool in_use,
			  int64_t now)
{
	if (server->attach && in_use)
		timer->until = NEVER;
	else if (timer->until == NEVER)
		hold_timer_renew(timer, server, now);
	if (timer->socket < 0 || in_use)
		return NEVER;
	if (now < timer->until)
		return timer->until;
	fd_close(&timer->socket);
	return NEVER;
}
