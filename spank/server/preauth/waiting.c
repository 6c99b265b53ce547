#include "spank/server/preauth/waiting.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "spank/server/base/log.h"
#include "spank/server/preauth/hello_server.h"

#define SILENCE_MS 1000 /* some clients, such as ssh-keyscan, wait for the server to speak */
#define WAIT_MAX_MS 120000
#define UNREAD_MAX 16384 /* far more than a client sends before it hears from sshd */
#define NOTARIES_MAX 4
#define NOTARY_MS 3000 /* well within the client's own deadline, so that it can try a key */

struct visitor {
	enum stage { STAGE_NEW, STAGE_GREETING, STAGE_SIGNED, STAGE_SILENT, STAGE_SPOKEN } stage;
	int64_t deadline;
	struct client client;
	struct greeting greeting;
	struct notary notary;
};

static bool has_notary(const struct visitor *visitor)
{
	return visitor->notary.channel >= 0;
}

static bool is_waiting(const struct visitor *visitor)
{
	return visitor->stage >= STAGE_SILENT;
}

static void dismiss(struct gate *gate, size_t index)
{
	if (has_notary(gate->visitors[index]))
		notary_finish(&gate->visitors[index]->notary);
	fd_close(&gate->visitors[index]->client.fd);
	free(gate->visitors[index]);
	for (gate->count--; index < gate->count; index++)
		gate->visitors[index] = gate->visitors[index + 1];
}

/* A waiting stranger, rather than the owner or one in the middle of a hello. */
static size_t first_to_go(const struct gate *gate)
{
	for (size_t i = 0; i < gate->count; i++)
		if (is_waiting(gate->visitors[i]) && !gate->visitors[i]->client.proved)
			return i;
	/* Or a flood would have us fork without end. */
	for (size_t i = 0; i < gate->count; i++)
		if (!has_notary(gate->visitors[i]))
			return i;
	return 0;
}

void gate_accept(struct gate *gate, int listener)
{
	const int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

	if (fd < 0)
		return;
	if (gate->count == GATE_CAPACITY)
		dismiss(gate, first_to_go(gate));

	struct visitor *visitor = memory_resize(NULL, 1, sizeof(*visitor));

	tcp_send_at_once(fd);
	*visitor = (struct visitor){ .deadline = clock_now() + SILENCE_MS,
				     .client = { .fd = fd, .peer = tcp_far_end(fd) },
				     .notary.channel = -1 };
	gate->visitors[gate->count++] = visitor;
}

int64_t gate_watch(const struct gate *gate, struct pollfd *watched)
{
	int64_t deadline = NEVER;

	for (size_t i = 0; i < gate->count; i++) {
		const struct visitor *visitor = gate->visitors[i];
		const int fd = visitor->stage == STAGE_SIGNED ? visitor->notary.channel :
								visitor->client.fd;

		watched[i] = (struct pollfd){ fd, POLLIN, 0 };
		deadline = clock_earlier(deadline, visitor->deadline);
	}
	return deadline;
}

static void set_readable_from(int fd, int bytes)
{
	setsockopt(fd, SOL_SOCKET, SO_RCVLOWAT, &bytes, sizeof(bytes));
}

static void begin_waiting(struct visitor *visitor, enum stage stage)
{
	visitor->stage = stage;
	visitor->deadline = clock_now() + WAIT_MAX_MS;
	/* From here on, it is readable only if it has left or is flooding us. */
	if (stage == STAGE_SPOKEN)
		set_readable_from(visitor->client.fd, UNREAD_MAX);
}

static bool refuse(const struct visitor *visitor, const struct server *server, const char *reason)
{
	char unread[UNREAD_MAX];

	log_refusal(server, visitor->client.peer.text, reason);
	hello_send(visitor->client.fd, HELLO_REFUSED "%s", reason);
	/* Closing with input unread is a reset. That loses the reason, but nothing less ends an nc.
	 */
	if (visitor->stage == STAGE_GREETING || visitor->stage == STAGE_SIGNED)
		recv(visitor->client.fd, unread, sizeof(unread), MSG_DONTWAIT);
	else
		setsockopt(visitor->client.fd, SOL_SOCKET, SO_LINGER, &(struct linger){ 1, 0 },
			   sizeof(struct linger));
	return false;
}

/* These return whether the visitor may stay. */
static bool follow(struct visitor *visitor, const struct server *server,
		   enum greeting_result result, const struct error *err)
{
	if (result == GREETING_SIGNED) {
		visitor->stage = STAGE_SIGNED;
		visitor->deadline = clock_now() + HELLO_DEADLINE_MS;
	}
	if (result == GREETING_DONE)
		begin_waiting(visitor, STAGE_SPOKEN);
	return result != GREETING_REFUSED || refuse(visitor, server, err->text);
}

static bool greet(struct visitor *visitor, const struct server *server)
{
	struct error err;

	return follow(visitor, server,
		      greeting_advance(&visitor->greeting, &visitor->client, server, &err), &err);
}

static bool take_verdict(struct visitor *visitor, const struct server *server)
{
	const struct verdict verdict = notary_finish(&visitor->notary);
	struct error err;

	return follow(
		visitor, server,
		greeting_conclude(&visitor->greeting, &verdict, &visitor->client, server, &err),
		&err);
}

static bool admit_without_hello(struct visitor *visitor, const struct server *server,
				enum stage stage)
{
	if (server->settings.require_munge)
		return refuse(visitor, server,
			      "this site sets require_munge=yes; use devssh-resolve --connect");
	begin_waiting(visitor, stage);
	return true;
}

static bool on_readable(struct visitor *visitor, const struct server *server)
{
	char first;

	if (visitor->stage == STAGE_GREETING)
		return greet(visitor, server);
	if (visitor->stage == STAGE_SIGNED)
		return take_verdict(visitor, server);
	if (visitor->stage == STAGE_SPOKEN ||
	    recv(visitor->client.fd, &first, 1, MSG_PEEK | MSG_DONTWAIT) != 1)
		return false;
	if (first != HELLO_TAG[0])
		return admit_without_hello(visitor, server, STAGE_SPOKEN);
	visitor->stage = STAGE_GREETING;
	visitor->deadline = clock_now() + HELLO_DEADLINE_MS;
	return greet(visitor, server);
}

static bool on_deadline(struct visitor *visitor, const struct server *server)
{
	if (visitor->stage == STAGE_GREETING)
		return refuse(visitor, server, "the hello was not finished in time");
	if (visitor->stage == STAGE_SIGNED)
		return take_verdict(visitor, server);
	return visitor->stage == STAGE_NEW && admit_without_hello(visitor, server, STAGE_SILENT);
}

static bool munged_hangs(const struct gate *gate, const struct pollfd *watched, int64_t now)
{
	for (size_t i = 0; i < gate->count; i++)
		if (has_notary(gate->visitors[i]) && !watched[i].revents &&
		    gate->visitors[i]->deadline <= now)
			return true;
	return false;
}

static void start_notaries(struct gate *gate, const struct server *server)
{
	size_t busy = 0;

	for (size_t i = 0; i < gate->count; i++)
		busy += has_notary(gate->visitors[i]);
	for (size_t i = 0; i < gate->count && busy < NOTARIES_MAX; i++) {
		struct visitor *visitor = gate->visitors[i];

		if (visitor->stage != STAGE_SIGNED || has_notary(visitor))
			continue;
		notary_start(&visitor->notary, &visitor->greeting.hello, visitor->greeting.line,
			     server);
		visitor->deadline = clock_now() + (has_notary(visitor) ? NOTARY_MS : 0);
		busy++;
	}
}

void gate_attend(struct gate *gate, const struct pollfd *watched, const struct server *server)
{
	const int64_t now = clock_now();
	const bool hung = munged_hangs(gate, watched, now);

	for (size_t i = gate->count; i-- > 0;) {
		struct visitor *visitor = gate->visitors[i];

		/* It would wait in vain for its own turn. */
		if (hung && visitor->stage == STAGE_SIGNED && !has_notary(visitor))
			visitor->deadline = now;
		if ((watched[i].revents && !on_readable(visitor, server)) ||
		    (visitor->deadline <= now && !on_deadline(visitor, server)))
			dismiss(gate, i);
	}
	start_notaries(gate, server);
}

bool gate_release(struct gate *gate, bool proved, struct client *client)
{
	/* Newest first, and the silent last, so that the owner need not queue behind a flood. */
	for (enum stage stage = STAGE_SPOKEN; stage >= STAGE_SILENT; stage--) {
		for (size_t i = gate->count; i-- > 0;) {
			struct visitor *visitor = gate->visitors[i];

			if (visitor->stage != stage || visitor->client.proved != proved)
				continue;
			*client = visitor->client;
			set_readable_from(fd_take(&visitor->client.fd), 1);
			dismiss(gate, i);
			return true;
		}
	}
	return false;
}

bool gate_has_waiters(const struct gate *gate, bool proved)
{
	for (size_t i = 0; i < gate->count; i++)
		if (is_waiting(gate->visitors[i]) && gate->visitors[i]->client.proved == proved)
			return true;
	return false;
}

void gate_close(struct gate *gate)
{
	while (gate->count > 0)
		dismiss(gate, gate->count - 1);
}
