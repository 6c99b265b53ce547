#include "answer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util/text.h"
#include "spank/job/choose_target.h"
#include "spank/job/process/children.h"
#include "spank/server/base/refusals.h"
#include "spank/session/oom.h"

/* The question comes by the same way as the connection did, and so from the same address. */
static void tell_refusal(const struct server *server, const struct client *client)
{
	struct tcp_end peer = client->peer;
	char *colon = strrchr(peer.text, ':');

	if (!colon)
		return;
	snprintf(colon, sizeof(peer.text) - (size_t)(colon - peer.text), ":%u",
		 client->purpose.port);

	const struct error reason = refusals_find(server->refusals, peer);

	if (*reason.text)
		text_print(client->fd, "%c%s", ANSWER_REFUSED, reason.text);
}

static void tell_readiness(const struct server *server, const struct client *client)
{
	struct target target;
	enum answer_code code = ANSWER_READY;

	choose_target(&target, &server->job, purpose_asked_about(client->purpose), 0);
	if (*target.facts.refusal.text)
		code = target.facts.may_come ? ANSWER_NOT_YET : ANSWER_REFUSED;
	/* The reason names the job's programs, which are the owner's business. */
	text_print(client->fd, "%c%s", code, client->proved ? target.facts.refusal.text : "");
	target_close(&target);
}

int answer_start(const struct server *server, const struct client *client)
{
	int kept[TARGET_FD_COUNT + 2] = { [TARGET_FD_COUNT] = client->fd, server->job.environment };
	struct worker worker;

	memcpy(kept, server->job.task.target.fds, sizeof(server->job.task.target.fds));
	if (children_fork(&worker, "devssh-answer", kept, COUNT_OF(kept)) != 0)
		return worker.channel;
	if (!client->proved)
		oom_go_first();
	if (client->purpose.kind == PURPOSE_READY)
		tell_readiness(server, client);
	else
		tell_refusal(server, client);
	_exit(EXIT_SUCCESS);
}
