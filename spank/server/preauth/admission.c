#include "admission.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/local.h"
#include "common/util/memory.h"
#include "spank/server/base/log.h"
#include "spank/server/connection/supervisor.h"

/* sshd -i has no MaxStartups, and each one takes more than a MiB of the job's memory. */
#define STRANGERS_MAX 8
#define STRANGER_TURN_MS 5000 /* how long one keeps its sshd while others wait */

/* Hundreds of key exchanges at once would leave us too little CPU to answer hellos in time. */
#define ARRIVALS_MAX 8
#define ARRIVAL_MS 1000 /* after this, one that has not logged in holds nobody up */

struct connection {
	int channel;
	enum standing standing;
	bool lacks_line; /* logged in by a key that has yet to be named in syslog */
	int64_t since;
	int64_t login_at; /* 0 before the login, and after the logout */
	struct tcp_end peer;
};

static void start_connection(struct admission *admission, struct client client,
			     const struct server *server)
{
	const int channel = supervisor_start(server, &client);

	close(client.fd);
	if (channel >= 0)
		*ARRAY_ADD(admission->connections, admission->count) = (struct connection){
			.channel = channel,
			.standing = client.proved ? STANDING_ARRIVING : STANDING_STRANGER,
			.since = clock_now(),
			.peer = client.peer,
		};
}

static void log_key(struct connection *connection, const struct server *server,
		    const struct key_identity *key)
{
	if (connection->lacks_line)
		log_audit(server, AUDIT_LOGIN, "peer=%s method=publickey key=%s key_of=%s",
			  connection->peer.text, *key->fingerprint ? key->fingerprint : "unknown",
			  *key->whose ? key->whose : "unknown");
	connection->lacks_line = false;
}

static void log_out(struct connection *connection, const struct server *server)
{
	log_key(connection, server, &(struct key_identity){ 0 });
	if (connection->login_at)
		log_audit(server, AUDIT_LOGOUT, "peer=%s duration=%" PRId64 "s",
			  connection->peer.text, (clock_now() - connection->login_at) / 1000);
	connection->login_at = 0;
}

/* Takes one message from the supervisor. Returns false if there is none. */
static bool hear(struct admission *admission, struct connection *connection,
		 const struct server *server)
{
	struct news news;

	if (local_await(connection->channel, &news, sizeof(news), NULL, 0, 0) < 0)
		return false;
	connection->standing = news.kind == NEWS_SILENT || news.kind == NEWS_LOGOUT ?
				       STANDING_ABSENT :
				       STANDING_CONNECTED;
	if (news.kind == NEWS_KEYLESS_LOGIN || news.kind == NEWS_KEY_LOGIN) {
		admission->logins++;
		connection->login_at = clock_now();
		connection->lacks_line = news.kind == NEWS_KEY_LOGIN;
	}
	if (news.kind == NEWS_KEYLESS_LOGIN)
		log_audit(server, AUDIT_LOGIN, "peer=%s method=munge", connection->peer.text);
	else if (news.kind == NEWS_KEY)
		log_key(connection, server, &news.key);
	else if (news.kind == NEWS_LOGOUT)
		log_out(connection, server);
	return true;
}

static void drop(struct admission *admission, size_t index, const struct server *server)
{
	struct connection *connection = &admission->connections[index];

	/* A login that is still unread must get its line too. */
	while (hear(admission, connection, server))
		continue;
	log_out(connection, server);
	close(connection->channel);
	memmove(admission->connections + index, admission->connections + index + 1,
		(--admission->count - index) * sizeof(*admission->connections));
}

/* Returns the oldest of the newest `limit` that have this standing, or NULL if there are fewer. */
static const struct connection *oldest_within(const struct admission *admission,
					      enum standing standing, size_t limit)
{
	for (size_t i = admission->count; i-- > 0;)
		if (admission->connections[i].standing == standing && --limit == 0)
			return &admission->connections[i];
	return NULL;
}

/* These return when to try again. */
static int64_t admit_owner(struct admission *admission, struct waiting *waiting,
			   const struct server *server)
{
	while (waiting_has_ready(waiting, true)) {
		const struct connection *oldest =
			oldest_within(admission, STANDING_ARRIVING, ARRIVALS_MAX);

		/* A full waiting list drops its oldest client, which must not be the owner's. */
		if (oldest && clock_now() < oldest->since + ARRIVAL_MS &&
		    waiting->count < WAITING_MAX)
			return oldest->since + ARRIVAL_MS;
		start_connection(admission, waiting_release(waiting, true), server);
	}
	return NEVER;
}

static int64_t admit_strangers(struct admission *admission, struct waiting *waiting,
			       const struct server *server)
{
	while (waiting_has_ready(waiting, false)) {
		const struct connection *oldest =
			oldest_within(admission, STANDING_STRANGER, STRANGERS_MAX);

		if (oldest && clock_now() < oldest->since + STRANGER_TURN_MS)
			return oldest->since + STRANGER_TURN_MS;
		if (oldest)
			drop(admission, (size_t)(oldest - admission->connections), server);
		start_connection(admission, waiting_release(waiting, false), server);
	}
	return NEVER;
}

int64_t admission_admit(struct admission *admission, struct waiting *waiting,
			const struct server *server)
{
	const int64_t owner_due = admit_owner(admission, waiting, server);

	return clock_earlier(owner_due, admit_strangers(admission, waiting, server));
}

void admission_watch(const struct admission *admission, struct pollfd *watched)
{
	for (size_t i = 0; i < admission->count; i++)
		watched[i] = (struct pollfd){ admission->connections[i].channel, POLLIN, 0 };
}

void admission_attend(struct admission *admission, const struct pollfd *watched,
		      const struct server *server)
{
	for (size_t i = admission->count; i-- > 0;)
		if (watched[i].revents && !hear(admission, &admission->connections[i], server))
			drop(admission, i, server);
}

enum standing admission_best_standing(const struct admission *admission)
{
	enum standing best = STANDING_STRANGER;

	for (size_t i = 0; i < admission->count; i++)
		if (admission->connections[i].standing > best)
			best = admission->connections[i].standing;
	return best;
}

void admission_close(struct admission *admission, const struct server *server)
{
	while (admission->count > 0)
		drop(admission, admission->count - 1, server);
	free(admission->connections);
	admission->connections = NULL;
}
