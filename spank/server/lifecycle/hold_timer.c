#include "spank/server/lifecycle/hold_timer.h"

#include <sys/socket.h>

#include "common/util/clock.h"
#include "common/util/duration.h"
#include "common/util/fd.h"
#include "spank/server/base/log.h"

/* Long enough for an IDE's next connection, or the next scp of a loop. */
#define ATTACH_LINGERS_MS 15000

struct tenure tenure_begin(const struct server *server, int leash)
{
	struct tenure tenure = { server->attach || server->hold ? leash : -1, NEVER };

	tenure_renew(&tenure, server);
	return tenure;
}

void tenure_task_captured(const struct tenure *tenure, const struct server *server)
{
	if (server->hold)
		send(tenure->leash, "", 1, MSG_NOSIGNAL);
}

void tenure_hear(struct tenure *tenure, const struct server *server)
{
	unsigned char status;

	if (recv(tenure->leash, &status, 1, MSG_DONTWAIT) != 1 ||
	    *server->task.target.facts.refusal.text) {
		fd_close(&tenure->leash);
		return;
	}
	tenure->until = clock_now() + (int64_t)server->hold * 1000;
	log_to_job(
		server,
		"the task failed with status %u; holding job %u open for %s, and then for as long as someone is connected",
		status, server->job, duration_text(server->hold).text);
}

void tenure_renew(struct tenure *tenure, const struct server *server)
{
	if (server->attach)
		tenure->until = clock_now() + ATTACH_LINGERS_MS;
}

int64_t tenure_attend(struct tenure *tenure, const struct server *server, bool in_use)
{
	if (server->attach && in_use)
		tenure->until = NEVER;
	else if (tenure->until == NEVER)
		tenure_renew(tenure, server);
	if (tenure->leash < 0 || in_use)
		return NEVER;
	if (clock_now() < tenure->until)
		return tenure->until;
	fd_close(&tenure->leash);
	return NEVER;
}
