#include "landing.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/slurm/step.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/text.h"
#include "spank/job/choose_target.h"
#include "spank/job/container/evidence.h"
#include "spank/job/container/home.h"
#include "spank/job/process/snapshot.h"
#include "spank/job/ranks/running_program.h"
#include "spank/server/base/refusals.h"

#define EARLY_CHOICE_HOLDS_MS 1000
/* No container starts in so short a time, so a login's first session needs no second look. */
#define CHOICE_HOLDS_MS 100
#define REASON_ARRIVES_MS 1000
#define CONNECT_AGAIN "connect again, after ssh -O exit if the connection is a shared one"

static void choose(struct target *target, const struct landing *landing, int64_t wait_ms)
{
	choose_target(target, &landing->server->job, landing->client->purpose, wait_ms);
	if (!*target->facts.refusal.text)
		target->facts.home_is_unmounted = home_is_unmounted(target);
}

void landing_begin(struct landing *landing, const struct server *server,
		   const struct client *client)
{
	*landing = (struct landing){ .server = server, .client = client, .refused = -1 };
	target_init(&landing->early);
	target_init(&landing->chosen);
	refusals_keep(server->refusals, client->peer, "");
	if (!client->proved)
		return;
	/* A look at thousands of processes takes as long as the key exchange, so they overlap. */
	landing->early_holds_until = clock_now() + EARLY_CHOICE_HOLDS_MS;
	choose(&landing->early, landing, 0);
}

void landing_choose(struct landing *landing, struct target *target)
{
	const struct purpose purpose = landing->client->purpose;
	const char *refusal = target->facts.refusal.text;

	if (clock_now() < landing->early_holds_until && !*landing->early.facts.refusal.text) {
		*target = landing->early;
	} else {
		target_close(&landing->early);
		choose(target, landing, STARTING_MS);
	}
	target_init(&landing->early);
	landing->chosen_holds_until = clock_now() + CHOICE_HOLDS_MS;
	landing->chosen.facts = target->facts;
	landing->chosen.fds[TARGET_ENVIRONMENT] =
		fcntl(target->fds[TARGET_ENVIRONMENT], F_DUPFD_CLOEXEC, 0);
	running_program_follow(target, &landing->server->job);
	if (*refusal && !landing->client->proved)
		landing->refused = fcntl(landing->client->fd, F_DUPFD_CLOEXEC, 0);
	refusals_keep(landing->server->refusals, landing->client->peer, refusal);
	text_print(STDERR_FILENO, "session for %s: %s%s", purpose_text(purpose).text,
		   *refusal ? "refused: " : "", *refusal ? refusal : target->facts.place);
}

/* A connection cannot move, and one on the host may be older than the job's first container. */
static void check_host(const struct landing *landing, struct error *refusal)
{
	const struct server *server = landing->server;
	const int64_t deadline = clock_now() + STARTING_MS;
	struct target now;

	/* Wait only while a starting step may still turn out to be on the host. */
	do {
		choose_target(&now, &server->job, landing->client->purpose, LOOK_AGAIN_MS);
		target_close(&now);
	} while (now.facts.may_come && !*evidence_so_far(&server->job).reason &&
		 clock_now() < deadline);
	if (!now.facts.in_container && !*now.facts.refusal.text)
		return;
	if (*evidence_so_far(&server->job).reason)
		error_set(
			refusal,
			"this connection is on the host, and job %u has since turned out to use a container; " CONNECT_AGAIN
			", " OR_THE_HOST " (%u.host.%s)",
			server->job.id, server->job.id, server->job.cluster.name);
	else
		*refusal = now.facts.refusal;
}

bool landing_has_ended(const struct landing *landing)
{
	const struct target_facts *chosen = &landing->chosen.facts;

	return chosen->ends_with_it &&
	       !process_runs(&(struct process){ .pid = chosen->pid, .start = chosen->start });
}

static void check_place(const struct landing *landing, struct error *refusal)
{
	const struct target_facts *chosen = &landing->chosen.facts;

	if (landing_has_ended(landing))
		error_set(
			refusal,
			"step %s of job %u has ended since this connection was made; " CONNECT_AGAIN,
			step_text(chosen->step).text, landing->server->job.id);
	else if (landing->client->purpose.kind == PURPOSE_SSH && !chosen->in_container &&
		 clock_now() >= landing->chosen_holds_until)
		check_host(landing, refusal);
}

int landing_for_session(const struct landing *landing, struct session_facts *facts)
{
	struct target now;

	check_place(landing, &facts->refusal);
	if (*facts->refusal.text) {
		text_print(STDERR_FILENO, "a later session was refused: %s", facts->refusal.text);
		return -1;
	}
	target_init(&now);
	now.facts = landing->chosen.facts;
	now.fds[TARGET_ENVIRONMENT] =
		fcntl(landing->chosen.fds[TARGET_ENVIRONMENT], F_DUPFD_CLOEXEC, 0);
	running_program_follow(&now, &landing->server->job);
	memcpy(facts->program, now.facts.program, sizeof(facts->program));
	facts->program_has_ended = now.facts.program_has_ended;
	return fd_take(&now.fds[TARGET_ENVIRONMENT]);
}

/* sshd only closes, and OpenBSD's nc outlives that, so ssh would hang. A reset ends it. */
void landing_end(struct landing *landing)
{
	const struct linger reset = { .l_onoff = 1, .l_linger = 0 };
	AUTO_CLOSE int connection = fd_take(&landing->refused);

	/* The pause lets the client read the reason, which a reset would overtake. */
	if (shutdown(connection, SHUT_WR) == 0 &&
	    fd_wait(connection, POLLRDHUP, clock_now() + REASON_ARRIVES_MS) < 0)
		setsockopt(connection, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset));
}
