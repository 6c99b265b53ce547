#include "questions.h"

#include <stdio.h>
#include <string.h>

#include "common/util/text.h"
#include "common/util/timeouts.h"
#include "runner_choice.h"
#include "spank/job/choose_target.h"
#include "spank/job/inspect.h"
#include "spank/server/base/journal.h"
#include "spank/server/base/refusals.h"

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

	choose_target(&target, &server->job, client->purpose, 0);
	if (*target.facts.refusal.text)
		code = target.facts.may_come ? ANSWER_NOT_YET : ANSWER_REFUSED;
	/* The reason names the job's programs, which are the owner's business. */
	text_print(client->fd, "%c%s", code, client->proved ? target.facts.refusal.text : "");
	target_close(&target);
}

static void tell_findings(const struct server *server, const struct client *client)
{
	struct target target;

	if (!server->job.settings.keyless)
		text_print(client->fd, FINDING_NEEDS_KEY);
	choose_target(&target, &server->job, client->purpose, STARTING_MS);
	if (*target.facts.refusal.text) {
		text_print(client->fd, "fail %s", target.facts.refusal.text);
	} else {
		runner_choice_report(server, &target, client->fd);
		/* Last, since it joins the container's user namespace. */
		inspect_target(&server->job, &target, client->fd);
	}
	target_close(&target);
}

bool questions_answer(const struct server *server, const struct client *client)
{
	const enum purpose_question question = client->purpose.question;

	if (question == QUESTION_READY)
		tell_readiness(server, client);
	else if (question == QUESTION_REFUSAL)
		tell_refusal(server, client);
	else if (question == QUESTION_CHECK)
		tell_findings(server, client);
	else if (question == QUESTION_LOG)
		journal_write(client->fd);
	else
		return false;
	return true;
}
