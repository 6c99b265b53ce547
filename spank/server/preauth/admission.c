#include "spank/server/preauth/admission.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "spank/server/base/log.h"
#include "spank/server/connection/supervisor.h"

/* sshd -i has no MaxStartups, and each one takes more than a MiB of the job's memory. */
#define STRANGERS_MAX 8
#define STRANGER_TURN_MS 5000 /* how long one keeps its place while others wait */

/* Hundreds of key exchanges at once would leave us too little CPU to answer hellos in time. */
#define ARRIVALS_MAX 8
#define ARRIVAL_MS 1000 /* after this, one that has not logged in holds nobody up */

struct member {
	int lifeline;
	bool stranger;	/* neither proved nor logged in */
	bool arriving;	/* proved, but not yet logged in */
	bool connected; /* logged in, and not yet gone */
	int64_t since;
	struct tcp_end peer;
};

static void enrol(struct roster *roster, struct client *client, const struct server *server)
{
	const struct member member = { .lifeline = supervisor_start(server, client),
				       .stranger = !client->proved,
				       .arriving = client->proved,
				       .since = clock_now(),
				       .peer = client->peer };

	fd_close(&client->fd);
	if (member.lifeline < 0)
		return;
	roster->members = memory_resize(roster->members, roster->count + 1, sizeof(member));
	roster->members[roster->count++] = member;
}

static void strike(struct roster *roster, size_t index)
{
	close(roster->members[index].lifeline);
	memmove(roster->members + index, roster->members + index + 1,
		(--roster->count - index) * sizeof(*roster->members));
}

/* Returns 0 if there is room for one more stranger, or else when there will be. */
static int64_t make_room(struct roster *roster)
{
	size_t strangers = 0;
	size_t oldest = 0;

	for (size_t i = roster->count; i-- > 0;) {
		if (roster->members[i].stranger) {
			strangers++;
			oldest = i;
		}
	}
	if (strangers < STRANGERS_MAX)
		return 0;

	const int64_t turn_ends = roster->members[oldest].since + STRANGER_TURN_MS;

	if (turn_ends > clock_now())
		return turn_ends;
	strike(roster, oldest);
	return 0;
}

/* The same for one more of the owner's. */
static int64_t next_arrival(const struct roster *roster)
{
	const int64_t now = clock_now();
	size_t arrivals = 0;

	for (size_t i = roster->count; i-- > 0;) {
		const int64_t ends = roster->members[i].since + ARRIVAL_MS;

		if (roster->members[i].arriving && ends > now && ++arrivals == ARRIVALS_MAX)
			return ends;
	}
	return 0;
}

static int64_t admit(struct roster *roster, struct gate *gate, const struct server *server,
		     bool proved)
{
	struct client client;

	while (gate_has_waiters(gate, proved)) {
		int64_t later = 0;

		/* A full gate drops its oldest, which must not be the owner's. */
		if (!proved)
			later = make_room(roster);
		else if (gate->count < GATE_CAPACITY)
			later = next_arrival(roster);
		if (later)
			return later;
		if (gate_release(gate, proved, &client))
			enrol(roster, &client, server);
	}
	return NEVER;
}

int64_t roster_admit(struct roster *roster, struct gate *gate, const struct server *server)
{
	const int64_t owner_due = admit(roster, gate, server, true);

	return clock_earlier(owner_due, admit(roster, gate, server, false));
}

void roster_watch(const struct roster *roster, struct pollfd *watched)
{
	for (size_t i = 0; i < roster->count; i++)
		watched[i] = (struct pollfd){ roster->members[i].lifeline, POLLIN, 0 };
}

void roster_attend(struct roster *roster, const struct pollfd *watched, const struct server *server)
{
	for (size_t i = roster->count; i-- > 0;) {
		struct member *member = &roster->members[i];
		char news;

		if (!watched[i].revents)
			continue;
		if (recv(member->lifeline, &news, 1, MSG_DONTWAIT) != 1) {
			strike(roster, i);
			continue;
		}
		member->stranger = false;
		member->arriving = false;
		member->connected = news != NEWS_LEFT;
		if (member->connected)
			log_login(server, member->peer.text,
				  news == NEWS_KEYLESS_LOGIN ? "munge" : "publickey");
	}
}

bool roster_has_connected(const struct roster *roster)
{
	for (size_t i = 0; i < roster->count; i++)
		if (roster->members[i].connected)
			return true;
	return false;
}

bool roster_has_owner(const struct roster *roster)
{
	for (size_t i = 0; i < roster->count; i++)
		if (!roster->members[i].stranger)
			return true;
	return false;
}

void roster_close(struct roster *roster)
{
	while (roster->count > 0)
		strike(roster, roster->count - 1);
	free(roster->members);
	roster->members = NULL;
}
