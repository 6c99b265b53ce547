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

static const char *const questions[] = {
	[QUESTION_CHECK] = "check",
	[QUESTION_LOG] = "log",
	[QUESTION_READY] = "ready",
	[QUESTION_REFUSAL] = "refusal=",
};

static const char *const kinds[] = {
	[PURPOSE_SSH] = "ssh",
	[PURPOSE_HOST] = "host",
	[PURPOSE_STEP] = "step=",
	[PURPOSE_RANK] = "rank=",
};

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

/* [QUESTION,][container,]KIND, in which "ssh" is left out after either. */
struct purpose_text purpose_text(struct purpose purpose)
{
	const char *kind = kinds[purpose.kind];
	struct purpose_text out = { "" };

	if (purpose.question == QUESTION_REFUSAL)
		add_part(&out, "%s%u", questions[purpose.question], purpose.port);
	else if (purpose.question != QUESTION_NONE)
		add_part(&out, "%s", questions[purpose.question]);
	if (purpose.needs_container)
		add_part(&out, CONTAINER);
	if (purpose.kind == PURPOSE_RANK)
		add_part(&out, "%s%u,%s", kind, purpose.rank, step_text(purpose.step).text);
	else if (purpose.kind == PURPOSE_STEP)
		add_part(&out, "%s%s", kind, step_text(purpose.step).text);
	else if (purpose.kind != PURPOSE_SSH || !*out.text)
		add_part(&out, "%s", kind);
	return out;
}

/* Takes what it recognizes, in any order, and checks nothing. */
static struct purpose read_loosely(const char *text)
{
	struct purpose purpose = { .needs_container = strstr(text, CONTAINER) };
	const char *equals = strchr(text, '=');
	const char *value = equals ? equals + 1 : "";
	uint32_t number = 0;
	const char *after_number = text_scan_number(value, &number);

	for (size_t i = QUESTION_NONE + 1; i < COUNT_OF(questions); i++)
		if (strstr(text, questions[i]))
			purpose.question = (enum purpose_question)i;
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (strstr(text, kinds[i]))
			purpose.kind = (enum purpose_kind)i;
	if (purpose.question == QUESTION_REFUSAL)
		purpose.port = (uint16_t)number;
	if (purpose.kind == PURPOSE_STEP)
		step_parse(&purpose.step, value);
	if (purpose.kind == PURPOSE_RANK && after_number && *after_number == ',') {
		purpose.rank = number;
		step_parse(&purpose.step, after_number + 1);
	}
	return purpose;
}

static bool makes_sense(struct purpose purpose)
{
	if (purpose.question == QUESTION_LOG || purpose.question == QUESTION_REFUSAL)
		return purpose.kind == PURPOSE_SSH && !purpose.needs_container;
	return purpose.kind != PURPOSE_HOST || !purpose.needs_container;
}

/* Each purpose has one spelling, so a text is good only if it is written back as it came. */
bool purpose_parse(struct purpose *purpose, const char *text)
{
	const struct purpose parsed = read_loosely(text);

	if (!makes_sense(parsed) || strcmp(purpose_text(parsed).text, text) != 0)
		return false;
	*purpose = parsed;
	return true;
}

bool purpose_needs_proof(struct purpose purpose)
{
	return purpose.question != QUESTION_NONE && purpose.question != QUESTION_READY;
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
