#include "spank/server/preauth/hello_server.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "spank/server/connection/sshd.h"

/* Returns 1 for a whole line, 0 for not yet, or -1. */
static int read_line(struct greeting *greeting, int fd, struct error *err)
{
	const ssize_t got = recv(fd, greeting->line + greeting->used,
				 sizeof(greeting->line) - greeting->used, MSG_DONTWAIT);

	if (got < 0 && (errno == EAGAIN || errno == EINTR))
		return 0;
	if (got <= 0)
		return error_set(err, "the client left before its hello was finished");
	greeting->used += (size_t)got;

	char *newline = memchr(greeting->line, '\n', greeting->used);

	if (!newline && greeting->used == sizeof(greeting->line))
		return error_set(err, "the hello is too long");
	if (!newline)
		return 0;
	*newline = '\0';
	if (strlen(greeting->line) + 1 != greeting->used)
		return error_set(err, "the hello is not one line at a time");
	greeting->used = 0;
	return 1;
}

static int answer_opening(struct greeting *greeting, int fd, const struct server *server,
			  struct error *err)
{
	struct hello *hello = &greeting->hello;

	hello->job = server->job;
	if (hello_parse_opening(hello, HELLO_CLIENT, greeting->line, err) < 0 ||
	    hello_begin(hello, HELLO_SERVER, fd, err) < 0)
		return -1;
	greeting->opened = true;
	hello_send(fd, "%s", hello_opening(hello, HELLO_SERVER).text);
	return 0;
}

enum greeting_result greeting_conclude(const struct greeting *greeting,
				       const struct verdict *verdict, struct client *client,
				       const struct server *server, struct error *err)
{
	const bool proved = verdict->kind == VERDICT_OWNER;
	const struct wish wish = greeting->hello.wish;
	const char *reason = verdict->reason.text;

	/* With no MUNGE on either side, a client may still log in by key. */
	if (verdict->kind == VERDICT_FALSE) {
		error_set(err, "%s", reason);
	} else if (!proved && server->settings.require_munge) {
		error_set(err, "%s, and this site sets require_munge=yes", reason);
	} else if (!proved && wish_needs_proof(wish)) {
		error_set(err, "%s, and only MUNGE can prove the owner for this", reason);
	} else if (wish.kind == WISH_LOG || sshd_check_files(server, err) == 0) {
		client->proved = proved;
		client->wish = wish;
		hello_send(client->fd, "%s", proved ? verdict->answer.text : HELLO_UNSIGNED);
		return GREETING_DONE;
	}
	return GREETING_REFUSED;
}

enum greeting_result greeting_advance(struct greeting *greeting, struct client *client,
				      const struct server *server, struct error *err)
{
	static const struct verdict not_signed = { .kind = VERDICT_UNKNOWN,
						   .reason = { "the hello is not signed" } };
	const int whole = read_line(greeting, client->fd, err);

	if (whole <= 0)
		return whole < 0 ? GREETING_REFUSED : GREETING_UNFINISHED;
	if (!greeting->opened)
		return answer_opening(greeting, client->fd, server, err) < 0 ? GREETING_REFUSED :
									       GREETING_UNFINISHED;
	if (strcmp(greeting->line, HELLO_UNSIGNED) != 0)
		return GREETING_SIGNED;
	return greeting_conclude(greeting, &not_signed, client, server, err);
}
