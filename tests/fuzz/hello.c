/*
 * The input is a byte of flags, a byte that sets the size of each write, and what a client sends.
 * The server has no munged, so nothing may ever count as proof.
 */
#include <sys/socket.h>

#include "common/util/fd.h"
#include "common/util/text.h"
#include "spank/server/connection/sshd.h"
#include "spank/server/preauth/hello_server.h"
#include "tests/fuzz/fuzz.h"

enum { REQUIRES_MUNGE = 1, RUNS_LINES_TOGETHER = 2 };

/* In place of the server's, which wants devssh installed. */
int sshd_check_files(const struct server *server, struct error *err)
{
	(void)server;
	(void)err;
	return 0;
}

/* An opening that is taken is written back to the same effect; one that is not changes nothing. */
static bool parse_opening(struct hello *hello, enum hello_side side, const char *line)
{
	struct hello again = { 0 };
	struct error err;

	*hello = again;
	if (hello_parse_opening(hello, side, line, &err) < 0) {
		REQUIRE(strcmp(hello_statement(hello, side).text,
			       hello_statement(&again, side).text) == 0);
		return false;
	}
	REQUIRE(hello_parse_opening(&again, side, hello_opening(hello, side).text, &err) == 0);
	REQUIRE(strcmp(hello_statement(hello, side).text, hello_statement(&again, side).text) == 0);
	REQUIRE(text_is_word(purpose_text(hello->purpose).text, ",="));
	return true;
}

/* Returns the result, and in `sent` how much of the input it took. */
static enum hello_result converse(struct client *client, int peer, const uint8_t *data, size_t size,
				  size_t *sent)
{
	const struct server server = { .job.settings.require_munge = data[0] & REQUIRES_MUNGE };
	const size_t piece = 1 + (size_t)data[1] * data[1] / 32;
	enum hello_result result = HELLO_UNFINISHED;
	struct hello_server exchange = { .check.channel = -1 };
	struct error err = { 0 };

	for (*sent = 2; *sent < size && result == HELLO_UNFINISHED;) {
		size_t length = size - *sent < piece ? size - *sent : piece;
		const uint8_t *newline = memchr(data + *sent, '\n', length);

		if (newline && !(data[0] & RUNS_LINES_TOGETHER))
			length = (size_t)(newline + 1 - (data + *sent));
		REQUIRE(fd_write_all(peer, data + *sent, length) == 0);
		*sent += length;
		result = hello_server_advance(&exchange, client, &server, &err);
	}
	if (result == HELLO_UNFINISHED) {
		REQUIRE(exchange.used < HELLO_LINE_MAX);
		shutdown(peer, SHUT_WR);
		for (int i = 0; i < 3 && result == HELLO_UNFINISHED; i++)
			result = hello_server_advance(&exchange, client, &server, &err);
	}
	if (result == HELLO_SIGNED) {
		REQUIRE(strnlen(exchange.line, sizeof(exchange.line)) < sizeof(exchange.line));
		/* No check was started, which is the same as a silent munged. */
		result = hello_server_advance(&exchange, client, &server, &err);
	}
	REQUIRE(result == HELLO_DONE || (result == HELLO_DENIED && *err.text));
	return result;
}

static void check_answer(int peer)
{
	char answer[2 * HELLO_LINE_MAX] = "";
	char *rest = answer;
	struct hello hello;

	REQUIRE(recv(peer, answer, sizeof(answer) - 1, MSG_DONTWAIT) > 0);
	REQUIRE(parse_opening(&hello, HELLO_SERVER, strsep(&rest, "\n")));
	REQUIRE(rest && strcmp(rest, HELLO_UNSIGNED "\n") == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int ends[2];

	if (size < 2)
		return 0;
	REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);

	AUTO_CLOSE int ours = ends[0];
	AUTO_CLOSE int peer = ends[1];
	AUTO_FREE char *text = fuzz_text(data + 2, size - 2);
	char *rest = text;
	const char *first = strsep(&rest, "\n");
	const char *second = strsep(&rest, "\n");
	struct client client = { .fd = ours };
	struct hello hello;
	size_t sent;

	parse_opening(&hello, HELLO_SERVER, first);

	const bool may_pass = parse_opening(&hello, HELLO_CLIENT, first) && rest &&
			      strlen(first) < HELLO_LINE_MAX && strlen(second) < HELLO_LINE_MAX &&
			      !(data[0] & REQUIRES_MUNGE) &&
			      hello.purpose.question != QUESTION_CHECK &&
			      hello.purpose.question != QUESTION_LOG &&
			      hello.purpose.question != QUESTION_REFUSAL;
	const bool passed = converse(&client, peer, data, size, &sent) == HELLO_DONE;

	REQUIRE(!client.proved);
	if (passed) {
		REQUIRE(may_pass);
		REQUIRE(client.purpose.kind == hello.purpose.kind &&
			client.purpose.question == hello.purpose.question &&
			client.purpose.step == hello.purpose.step);
		check_answer(peer);
	}
	if (may_pass && !(data[0] & RUNS_LINES_TOGETHER) && strcmp(second, HELLO_UNSIGNED) == 0)
		REQUIRE(passed && sent == 2 + (size_t)(rest - text));
	return 0;
}
