#include "hello.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>

#include "common/slurm/step.h"
#include "common/util/text.h"

#define CONTAINER "container"
#define NONCE_DIGITS (sizeof(struct nonce) - 1)

static const char *const purpose_names[] = {
	[PURPOSE_SSH] = "ssh",	   [PURPOSE_HOST] = "host",	   [PURPOSE_STEP] = "step=",
	[PURPOSE_CHECK] = "check", [PURPOSE_LOG] = "log",	   [PURPOSE_RANK] = "rank=",
	[PURPOSE_READY] = "ready", [PURPOSE_REFUSAL] = "refusal=",
};

static bool is_about_session(enum purpose_kind kind)
{
	return kind == PURPOSE_CHECK || kind == PURPOSE_READY;
}

static void add_part(struct purpose_text *out, const char *format, ...) PRINTF_LIKE(2, 3);

static void add_part(struct purpose_text *out, const char *format, ...)
{
	size_t used = strlen(out->text);
	va_list arguments;

	if (used > 0)
		out->text[used++] = ',';
	va_start(arguments, format);
	vsnprintf(out->text + used, sizeof(out->text) - used, format, arguments);
	va_end(arguments);
}

/* [check,|ready,][container,]KIND, in which "ssh" is left out after either. */
struct purpose_text purpose_text(struct purpose purpose)
{
	const enum purpose_kind kind =
		is_about_session(purpose.kind) ? purpose.checked : purpose.kind;
	struct purpose_text out = { "" };

	if (is_about_session(purpose.kind))
		add_part(&out, "%s", purpose_names[purpose.kind]);
	if (purpose.needs_container)
		add_part(&out, CONTAINER);
	if (kind == PURPOSE_RANK)
		add_part(&out, "%s%u,%s", purpose_names[kind], purpose.rank,
			 step_text(purpose.step).text);
	else if (kind == PURPOSE_STEP)
		add_part(&out, "%s%s", purpose_names[kind], step_text(purpose.step).text);
	else if (kind == PURPOSE_REFUSAL)
		add_part(&out, "%s%u", purpose_names[kind], purpose.port);
	else if (kind != PURPOSE_SSH || !*out.text)
		add_part(&out, "%s", purpose_names[kind]);
	return out;
}

static bool parse_value(struct purpose *purpose, const char *text)
{
	uint32_t port = 0;

	switch (purpose->kind) {
	case PURPOSE_RANK:
		text = text_scan_number(text, &purpose->rank);
		return text && *text == ',' && step_parse(&purpose->step, text + 1);
	case PURPOSE_STEP:
		return step_parse(&purpose->step, text);
	case PURPOSE_REFUSAL:
		if (!text_to_number(text, &port) || port > UINT16_MAX)
			return false;
		purpose->port = (uint16_t)port;
		return true;
	default:
		return *text == '\0';
	}
}

static struct purpose question_about(struct purpose session, enum purpose_kind question)
{
	session.checked = session.kind;
	session.kind = question;
	return session;
}

/* Moves `text` past `word`, and past a comma after it. */
static bool take_part(const char **text, const char *word)
{
	const char *rest = text_after(*text, word);

	if (rest)
		*text = rest + (*rest == ',');
	return rest;
}

bool purpose_parse(struct purpose *purpose, const char *text)
{
	const char *rest = text;
	const bool is_check = take_part(&rest, purpose_names[PURPOSE_CHECK]);
	const bool is_question = is_check || take_part(&rest, purpose_names[PURPOSE_READY]);
	struct purpose parsed = { .needs_container = take_part(&rest, CONTAINER) };

	for (size_t kind = 0; kind < COUNT_OF(purpose_names) && parsed.kind == PURPOSE_SSH; kind++)
		if (take_part(&rest, purpose_names[kind]))
			parsed.kind = (enum purpose_kind)kind;

	const bool is_session = parsed.kind == PURPOSE_SSH || parsed.kind == PURPOSE_STEP ||
				parsed.kind == PURPOSE_RANK ||
				(parsed.kind == PURPOSE_HOST && !parsed.needs_container);

	if (!parse_value(&parsed, rest) || (!is_session && (is_question || parsed.needs_container)))
		return false;
	if (is_question)
		parsed = question_about(parsed, is_check ? PURPOSE_CHECK : PURPOSE_READY);
	/* Each purpose has one spelling, so a stray or missing comma shows here. */
	if (strcmp(purpose_text(parsed).text, text) != 0)
		return false;
	*purpose = parsed;
	return true;
}

struct purpose purpose_to_check(struct purpose session)
{
	return question_about(session, PURPOSE_CHECK);
}

struct purpose purpose_to_await(struct purpose session)
{
	return question_about(session, PURPOSE_READY);
}

struct purpose purpose_asked_about(struct purpose question)
{
	question.kind = question.checked;
	question.checked = PURPOSE_SSH;
	return question;
}

bool purpose_needs_proof(struct purpose purpose)
{
	return purpose.kind == PURPOSE_CHECK || purpose.kind == PURPOSE_LOG ||
	       purpose.kind == PURPOSE_REFUSAL;
}

int hello_begin(struct hello *hello, enum hello_side side, int fd, struct error *err)
{
	const bool client = side == HELLO_CLIENT;
	struct nonce *nonce = client ? &hello->client_nonce : &hello->server_nonce;
	uint64_t random[2];

	if (getrandom(random, sizeof(random), 0) != (ssize_t)sizeof(random))
		return error_set(err, "cannot get random bytes: %s", strerror(errno));
	snprintf(nonce->text, sizeof(nonce->text), "%016" PRIx64 "%016" PRIx64, random[0],
		 random[1]);
	hello->client_end = client ? tcp_near_end(fd) : tcp_far_end(fd);
	hello->server_end = client ? tcp_far_end(fd) : tcp_near_end(fd);
	return 0;
}

struct hello_line hello_opening(const struct hello *hello, enum hello_side side)
{
	struct hello_line line;

	if (side == HELLO_CLIENT)
		snprintf(line.text, sizeof(line.text), HELLO_TAG " %s %s", hello->client_nonce.text,
			 purpose_text(hello->purpose).text);
	else
		snprintf(line.text, sizeof(line.text), HELLO_TAG " %s", hello->server_nonce.text);
	return line;
}

int hello_parse_opening(struct hello *hello, enum hello_side side, const char *line,
			struct error *err)
{
	const char *digits = text_after(line, HELLO_TAG " ");
	struct nonce nonce = { { 0 } };

	if (!digits || strspn(digits, "0123456789abcdef") != NONCE_DIGITS)
		return error_set(err, "the first line is not a " HELLO_TAG " hello");
	memcpy(nonce.text, digits, NONCE_DIGITS);

	const char *rest = digits + NONCE_DIGITS;

	if (side == HELLO_SERVER && *rest == '\0')
		hello->server_nonce = nonce;
	else if (side == HELLO_CLIENT && *rest == ' ' && purpose_parse(&hello->purpose, rest + 1))
		hello->client_nonce = nonce;
	else
		return error_set(err,
				 "the hello asks for something that this release does not know");
	return 0;
}

struct hello_line hello_statement(const struct hello *hello, enum hello_side side)
{
	struct hello_line line;

	snprintf(line.text, sizeof(line.text), HELLO_TAG " %s %u %s %s %s %s %s",
		 side == HELLO_CLIENT ? "client" : "server", hello->job, hello->client_nonce.text,
		 hello->server_nonce.text, hello->client_end.text, hello->server_end.text,
		 purpose_text(hello->purpose).text);
	return line;
}

int hello_send(int fd, const char *format, ...)
{
	char line[HELLO_LINE_MAX];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);

	const size_t length = strlen(line) + 1;

	line[length - 1] = '\n';
	return send(fd, line, length, MSG_DONTWAIT | MSG_NOSIGNAL) == (ssize_t)length ? 0 : -1;
}
