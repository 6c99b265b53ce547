#include "hello_server.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "spank/server/connection/sshd.h"

/* Returns 1 for a whole line, 0 for not yet, or -1. */
static int read_line(struct hello_server *exchange, int fd, struct error *err)
{
	const ssize_t got = recv(fd, exchange->line + exchange->used,
				 sizeof(exchange->line) - exchange->used, MSG_DONTWAIT);

	if (got < 0 && (errno == EAGAIN || errno == EINTR))
		return 0;
	if (got <= 0)
		return error_set(err, "the client left before its hello was finished");
	exchange->used += (size_t)got;

	char *newline = memchr(exchange->line, '\n', exchange->used);

	if (!newline && exchange->used == sizeof(exchange->line))
		return error_set(err, "the hello is too long");
	if (!newline)
		return 0;
	*newline = '\0';
	if (strlen(exchange->line) + 1 != exchange->used)
		return error_set(err, "the hello is not one line at a time");
	exchange->used = 0;
	return 1;
}

static int answer_opening(struct hello_server *exchange, int fd, const struct server *server,
			  struct error *err)
{
	struct hello *hello = &exchange->hello;

	hello->job = server->job.id;
	if (hello_parse_opening(hello, HELLO_CLIENT, exchange->line, err) < 0 ||
	    hello_begin(hello, HELLO_SERVER, fd, err) < 0)
		return -1;
	exchange->is_opened = true;
	hello_send(fd, "%s", hello_opening(hello, HELLO_SERVER).text);
	return 0;
}

/* To answer QUESTION_READY costs a look at the job, so strangers may ask only where there is no
 * MUNGE. */
static bool needs_proof(struct purpose purpose, const struct server *server)
{
	return purpose_needs_proof(purpose) ||
	       (purpose.question == QUESTION_READY && server->job.cluster.uses_munge);
}

static enum hello_result conclude(const struct hello_server *exchange, struct verdict verdict,
				  struct client *client, const struct server *server,
				  struct error *err)
{
	const bool proved = verdict.kind == VERDICT_OWNER;
	const struct purpose purpose = exchange->hello.purpose;
	const char *reason = verdict.reason.text;

	/* With no MUNGE on either side, a client may still log in by key. */
	if (verdict.kind == VERDICT_FALSE) {
		error_set(err, "%s", reason);
	} else if (!proved && server->job.settings.require_munge) {
		error_set(err, "%s, and this site sets require_munge=yes", reason);
	} else if (!proved && needs_proof(purpose, server)) {
		error_set(err, "%s, and only MUNGE can prove the owner for this", reason);
	} else if (purpose.question == QUESTION_LOG || sshd_check_files(server, err) == 0) {
		client->proved = proved;
		client->keyless = proved && server->job.settings.keyless;
		client->purpose = purpose;
		hello_send(client->fd, "%s", proved ? verdict.answer.text : HELLO_UNSIGNED);
		return HELLO_DONE;
	}
	return HELLO_DENIED;
}

enum hello_result hello_server_advance(struct hello_server *exchange, struct client *client,
				       const struct server *server, struct error *err)
{
	static const struct verdict not_signed = { .kind = VERDICT_UNKNOWN,
						   .reason.text = "the hello is not signed" };

	if (exchange->is_signed)
		return conclude(exchange, munge_check_finish(&exchange->check), client, server,
				err);

	const int whole = read_line(exchange, client->fd, err);

	if (whole <= 0)
		return whole < 0 ? HELLO_DENIED : HELLO_UNFINISHED;
	if (!exchange->is_opened)
		return answer_opening(exchange, client->fd, server, err) < 0 ? HELLO_DENIED :
									       HELLO_UNFINISHED;
	exchange->is_signed = strcmp(exchange->line, HELLO_UNSIGNED) != 0;
	return exchange->is_signed ? HELLO_SIGNED :
				     conclude(exchange, not_signed, client, server, err);
}
