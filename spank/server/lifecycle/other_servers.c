#include "other_servers.h"

#include <string.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "spank/job/process/server_question.h"
#include "spank/job/ranks/held.h"

bool other_servers_answer(const struct server *server, int listener, int64_t last_login)
{
	AUTO_CLOSE int asker = local_accept(listener, NULL);
	struct server_answer answer;

	/* Clear the padding too, since it is sent. */
	memset(&answer, 0, sizeof(answer));
	if (!server->idle_is_off)
		answer.login_ago = last_login ? clock_now() - last_login : NEVER;
	answer.port = server->port;
	answer.is_holding = server->job.is_holding;
	if (asker < 0 || local_send(asker, &answer, sizeof(answer), NULL, 0) < 0)
		return false;
	if (answer.is_holding)
		held_send(asker, &server->job);
	return true;
}
