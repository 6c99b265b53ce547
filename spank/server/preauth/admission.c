#include "admission.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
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
	bool stranger;	 /* neither proved nor logged in */
	bool arriving;	 /* proved, but not yet logged in */
	bool connected;	 /* logged in, and not yet gone */
	bool lacks_line; /* logged in by a key that has yet to be named in syslog */
	int64_t since;
	int64_t login_at; /* 0 before the login, and after the logout */
	struct tcp_end peer;
};

static void start_connection(struct admission *admission, struct client *client,
			     const struct server *server)
{
	const int channel = supervisor_start(server, client);

	fd_close(&client->fd);
	if (channel >= 0)
		*ARRAY_ADD(admission->connections, admission->count) =
			(struct connection){ .channel = channel,
					     .stranger = !client->proved,
					     .arriving = client->proved,
					     .since = clock_now(),
					     .peer = client->peer };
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
	connection->stranger = false;
	connection->arriving = false;
	connection->connected = news.kind != NEWS_SILENT && news.kind != NEWS_LOGOUT;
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

	/* Closing with news unread is a reset, which would overtake our last notice. */
	while (hear(admission, connection, server))
		continue;
	log_out(connection, server);
	close(connection->channel);
	memmove(admission->connections + index, admission->connections + index + 1,
		(--admission->count - index) * sizeof(*admission->connections));
}

/* Returns 0 if there is room for one more stranger, or else when there will be. */
static int64_t make_room(struct admission *admission, const struct server *server)
{
	size_t strangers = 0;
	size_t oldest = 0;

	for (size_t i = admission->count; i-- > 0;) {
		if (admission->connections[i].stranger) {
			strangers++;
			oldest = i;
		}
	}
	if (strangers < STRANGERS_MAX)
		return 0;

	const int64_t turn_ends = admission->connections[oldest].since + STRANGER_TURN_MS;

	if (turn_ends > clock_now())
		return turn_ends;
	drop(admission, oldest, server);
	return 0;
}

/* Returns 0 if one more of the owner's key exchanges may begin, or else when it may. */
static int64_t next_arrival(const struct admission *admission)
{
	const int64_t now = clock_now();
	size_t arrivals = 0;

	for (size_t i = admission->count; i-- > 0;) {
		const int64_t ends = admission->connections[i].since + ARRIVAL_MS;

		if (admission->connections[i].arriving && ends > now && ++arrivals == ARRIVALS_MAX)
			return ends;
	}
	return 0;
}

static int64_t admit(struct admission *admission, struct waiting *waiting,
		     const struct server *server, bool proved)
{
	struct client client;

	while (waiting_has_ready(waiting, proved)) {
		int64_t later = 0;

		/* A full waiting list drops its oldest, which must not be the owner's. */
		if (!proved)
			later = make_room(admission, server);
		else if (waiting->count < WAITING_MAX)
			later = next_arrival(admission);
		if (later)
			return later;
		if (waiting_release(waiting, proved, &client))
			start_connection(admission, &client, server);
	}
	return NEVER;
}

int64_t admission_admit(struct admission *admission, struct waiting *waiting,
			const struct server *server)
{
	const int64_t owner_due = admit(admission, waiting, server, true);

	return clock_earlier(owner_due, admit(admission, waiting, server, false));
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

bool admission_has_connected(const struct admission *admission)
{
	for (size_t i = 0; i < admission->count; i++)
		if (admission->connections[i].connected)
			return true;
	return false;
}

bool admission_has_owner(const struct admission *admission)
{
	for (size_t i = 0; i < admission->count; i++)
		if (!admission->connections[i].stranger)
			return true;
	return false;
}

void admission_tell(const struct admission *admission, const struct notice *notice)
{
	for (size_t i = 0; i < admission->count; i++)
		local_send(admission->connections[i].channel, notice, sizeof(*notice), NULL, 0);
}

void admission_close(struct admission *admission, const struct server *server)
{
	while (admission->count > 0)
		drop(admission, admission->count - 1, server);
	free(admission->connections);
	admission->connections = NULL;
}
