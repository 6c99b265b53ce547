#include "spank/server/connection/landing.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/text.h"
#include "spank/server/container/choose_target.h"
#include "spank/server/container/running_program.h"

#define EARLY_CHOICE_HOLDS_MS 1000

void landing_begin(struct landing *landing, const struct server *server,
		   const struct client *client)
{
	*landing = (struct landing){ .server = server, .client = client };
	target_init(&landing->early);
	target_init(&landing->chosen);
	if (!client->proved)
		return;
	/* A look at thousands of processes takes as long as the key exchange, so they overlap. */
	landing->early_holds_until = clock_now() + EARLY_CHOICE_HOLDS_MS;
	choose_target(&landing->early, server, client->purpose, 0);
}

void landing_choose(struct landing *landing, struct target *target)
{
	const struct purpose purpose = landing->client->purpose;
	const char *refusal = target->facts.refusal.text;

	if (clock_now() < landing->early_holds_until && !*landing->early.facts.refusal.text) {
		*target = landing->early;
	} else {
		target_close(&landing->early);
		choose_target(target, landing->server, purpose, CHOOSE_TARGET_WAIT_MS);
	}
	target_init(&landing->early);
	landing->chosen.facts = target->facts;
	landing->chosen.fds[TARGET_ENVIRONMENT] =
		fcntl(target->fds[TARGET_ENVIRONMENT], F_DUPFD_CLOEXEC, 0);
	running_program_follow(target, landing->server);
	text_print(STDERR_FILENO, LOG_SESSION "%s%s", purpose_text(purpose).text,
		   *refusal ? LOG_REFUSED : "", *refusal ? refusal : target->facts.place);
}

int landing_for_session(const struct landing *landing, struct session_facts *facts)
{
	struct target now;

	target_init(&now);
	now.facts = landing->chosen.facts;
	now.fds[TARGET_ENVIRONMENT] =
		fcntl(landing->chosen.fds[TARGET_ENVIRONMENT], F_DUPFD_CLOEXEC, 0);
	running_program_follow(&now, landing->server);
	memcpy(facts->program, now.facts.program, sizeof(facts->program));
	facts->program_has_ended = now.facts.program_has_ended;
	return fd_take(&now.fds[TARGET_ENVIRONMENT]);
}
