#include "waiting.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "hello_server.h"
#include "spank/server/base/log.h"

#define SILENCE_MS 1000 /* some clients, such as ssh-keyscan, wait for the server to speak */
#define WAIT_MAX_MS 120000
#define UNREAD_MAX 16384 /* far more than a client sends before it hears from sshd */
#define CHECKS_MAX 4

struct pending {
	enum stage { STAGE_NEW, STAGE_HELLO, STAGE_SIGNED, STAGE_SILENT, STAGE_SPOKEN } stage;
	int64_t deadline;
	struct client client;
	struct hello_server exchange;
};

static bool is_being_checked(const struct pending *pending)
{
	return pending->exchange.check.channel >= 0;
}

static bool is_ready(const struct pending *pending)
{
	return pending->stage >= STAGE_SILENT;
}

static void drop(struct waiting *waiting, size_t index)
{
	worker_stop(&waiting->clients[index]->exchange.check);
	fd_close(&waiting->clients[index]->client.fd);
	free(waiting->clients[index]);
	for (waiting->count--; index < waiting->count; index++)
		waiting->clients[index] = waiting->clients[index + 1];
}

/* Which to drop: a waiting stranger, rather than the owner or one in the middle of a hello. */
static size_t first_to_go(const struct waiting *waiting)
{
	for (size_t i = 0; i < waiting->count; i++)
		if (is_ready(waiting->clients[i]) && !waiting->clients[i]->client.proved)
			return i;
	/* Spare those that munged is checking, or a flood would make us fork without end. */
	for (size_t i = 0; i < waiting->count; i++)
		if (!is_being_checked(waiting->clients[i]))
			return i;
	return 0;
}

void waiting_accept(struct waiting *waiting, int listener)
{
	const int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

	if (fd < 0) {
		/* The connection is still queued, so trying again at once would spin. */
		if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM)
			waiting->paused_until = clock_now() + RETRY_FIRST_MS;
		return;
	}
	if (waiting->count == WAITING_MAX)
		drop(waiting, first_to_go(waiting));

	struct pending *pending = memory_resize(NULL, 1, sizeof(*pending));

	tcp_send_at_once(fd);
	*pending = (struct pending){ .deadline = clock_now() + SILENCE_MS,
				     .client = { .fd = fd, .peer = tcp_far_end(fd) },
				     .exchange.check.channel = -1 };
	waiting->clients[waiting->count++] = pending;
}

int64_t waiting_watch(const struct waiting *waiting, struct pollfd *watched)
{
	int64_t deadline = NEVER;

	for (size_t i = 0; i < waiting->count; i++) {
		const struct pending *pending = waiting->clients[i];
		const int fd = pending->stage == STAGE_SIGNED ? pending->exchange.check.channel :
								pending->client.fd;

		watched[i] = (struct pollfd){ fd, POLLIN, 0 };
		deadline = clock_earlier(deadline, pending->deadline);
	}
	return deadline;
}

static void set_readable_from(int fd, int bytes)
{
	setsockopt(fd, SOL_SOCKET, SO_RCVLOWAT, &bytes, sizeof(bytes));
}

static void set_stage(struct pending *pending, enum stage stage)
{
	pending->stage = stage;
	pending->deadline = clock_now() + (is_ready(pending) ? WAIT_MAX_MS : HELLO_DEADLINE_MS);
	/* From here on, the socket is readable only if the client has left or is flooding us. */
	if (stage == STAGE_SPOKEN)
		set_readable_from(pending->client.fd, UNREAD_MAX);
}

static bool refuse(const struct pending *pending, const struct server *server, const char *reason)
{
	char unread[UNREAD_MAX];

	log_audit(server, AUDIT_REFUSED, "peer=%s method=munge: %s", pending->client.peer.text,
		  reason);
	hello_send(pending->client.fd, HELLO_REFUSED "%s", reason);
	/* A reset loses the reason, so a hello's input is read first. Any other client
	 * gets a reset, since nothing else ends an nc. */
	if (pending->stage == STAGE_HELLO || pending->stage == STAGE_SIGNED)
		recv(pending->client.fd, unread, sizeof(unread), MSG_DONTWAIT);
	else
		setsockopt(pending->client.fd, SOL_SOCKET, SO_LINGER, &(struct linger){ 1, 0 },
			   sizeof(struct linger));
	return false;
}

/* These return whether the connection may stay. */
static bool advance_hello(struct pending *pending, const struct server *server)
{
	struct error err;
	const enum hello_result result =
		hello_server_advance(&pending->exchange, &pending->client, server, &err);

	if (result == HELLO_SIGNED)
		set_stage(pending, STAGE_SIGNED);
	if (result == HELLO_DONE)
		set_stage(pending, STAGE_SPOKEN);
	return result != HELLO_DENIED || refuse(pending, server, err.text);
}

static bool admit_without_hello(struct pending *pending, const struct server *server,
				enum stage stage)
{
	if (server->job.settings.require_munge)
		return refuse(pending, server,
			      "this site sets require_munge=yes; use devssh-resolve --connect");
	set_stage(pending, stage);
	return true;
}

static bool on_readable(struct pending *pending, const struct server *server)
{
	char first;

	if (pending->stage == STAGE_HELLO || pending->stage == STAGE_SIGNED)
		return advance_hello(pending, server);
	if (pending->stage == STAGE_SPOKEN ||
	    recv(pending->client.fd, &first, 1, MSG_PEEK | MSG_DONTWAIT) != 1)
		return false;
	if (first != HELLO_TAG[0])
		return admit_without_hello(pending, server, STAGE_SPOKEN);
	set_stage(pending, STAGE_HELLO);
	return advance_hello(pending, server);
}

static bool on_deadline(struct pending *pending, const struct server *server)
{
	if (pending->stage == STAGE_HELLO)
		return refuse(pending, server, "the hello was not finished in time");
	if (pending->stage == STAGE_SIGNED)
		return advance_hello(pending, server);
	return pending->stage == STAGE_NEW && admit_without_hello(pending, server, STAGE_SILENT);
}

static bool munged_hangs(const struct waiting *waiting, const struct pollfd *watched, int64_t now)
{
	for (size_t i = 0; i < waiting->count; i++)
		if (is_being_checked(waiting->clients[i]) && !watched[i].revents &&
		    waiting->clients[i]->deadline <= now)
			return true;
	return false;
}

static void start_checks(struct waiting *waiting, const struct server *server)
{
	size_t busy = 0;

	for (size_t i = 0; i < waiting->count; i++)
		busy += is_being_checked(waiting->clients[i]);
	for (size_t i = 0; i < waiting->count && busy < CHECKS_MAX; i++) {
		struct pending *pending = waiting->clients[i];

		if (pending->stage != STAGE_SIGNED || is_being_checked(pending))
			continue;
		munge_check_start(&pending->exchange.check, &pending->exchange.hello,
				  pending->exchange.line, server);
		pending->deadline = clock_now() + (is_being_checked(pending) ? MUNGE_MS : 0);
		busy++;
	}
}

void waiting_attend(struct waiting *waiting, const struct pollfd *watched,
		    const struct server *server)
{
	const int64_t now = clock_now();
	const bool hung = munged_hangs(waiting, watched, now);

	for (size_t i = waiting->count; i-- > 0;) {
		struct pending *pending = waiting->clients[i];

		/* While munged hangs, a hello that waits for its own check would wait in vain. */
		if (hung && pending->stage == STAGE_SIGNED && !is_being_checked(pending))
			pending->deadline = now;
		if ((watched[i].revents && !on_readable(pending, server)) ||
		    (pending->deadline <= now && !on_deadline(pending, server)))
			drop(waiting, i);
	}
	start_checks(waiting, server);
}

/*
 * Returns `count` if none is ready. The newest goes first, and the silent last, so that the owner
 * need not queue behind a flood.
 */
static size_t next_ready(const struct waiting *waiting, bool proved)
{
	for (enum stage stage = STAGE_SPOKEN; stage >= STAGE_SILENT; stage--)
		for (size_t i = waiting->count; i-- > 0;)
			if (waiting->clients[i]->stage == stage &&
			    waiting->clients[i]->client.proved == proved)
				return i;
	return waiting->count;
}

bool waiting_has_ready(const struct waiting *waiting, bool proved)
{
	return next_ready(waiting, proved) < waiting->count;
}

struct client waiting_release(struct waiting *waiting, bool proved)
{
	const size_t index = next_ready(waiting, proved);
	const struct client client = waiting->clients[index]->client;

	set_readable_from(fd_take(&waiting->clients[index]->client.fd), 1);
	drop(waiting, index);
	return client;
}

void waiting_close(struct waiting *waiting)
{
	while (waiting->count > 0)
		drop(waiting, waiting->count - 1);
}
