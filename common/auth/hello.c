#include "common/auth/hello.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>

#include "common/slurm/step.h"
#include "common/util/text.h"

#define PLACED_CHECK "check,"
#define NONCE_DIGITS (sizeof(struct nonce) - 1)

static const char *const purpose_names[] = {
	[PURPOSE_SSH] = "ssh",	   [PURPOSE_HOST] = "host", [PURPOSE_STEP] = "step=",
	[PURPOSE_CHECK] = "check", [PURPOSE_LOG] = "log",   [PURPOSE_RANK] = "rank=",
};

struct purpose_text purpose_text(struct purpose purpose)
{
	const struct step_text step = step_text(purpose.step);
	const bool placed_check = purpose.kind == PURPOSE_CHECK && purpose.checked != PURPOSE_SSH;
	const enum purpose_kind kind = placed_check ? purpose.checked : purpose.kind;
	struct purpose_text out;
	const char *prefix = placed_check ? PLACED_CHECK : "";

	if (kind == PURPOSE_RANK)
		snprintf(out.text, sizeof(out.text), "%s%s%u,%s", prefix, purpose_names[kind],
			 purpose.rank, step.text);
	else
		snprintf(out.text, sizeof(out.text), "%s%s%s", prefix, purpose_names[kind],
			 kind == PURPOSE_STEP ? step.text : "");
	return out;
}

static bool parse_value(struct purpose *purpose, const char *text)
{
	if (purpose->kind == PURPOSE_RANK) {
		text = text_scan_number(text, &purpose->rank);
		return text && *text == ',' && step_parse(&purpose->step, text + 1);
	}
	return purpose->kind == PURPOSE_STEP ? step_parse(&purpose->step, text) : *text == '\0';
}

static bool parse_plain_purpose(struct purpose *purpose, const char *text)
{
	for (size_t kind = 0; kind < COUNT_OF(purpose_names); kind++) {
		const char *rest = text_after(text, purpose_names[kind]);
		struct purpose parsed = { .kind = (enum purpose_kind)kind };

		if (rest && parse_value(&parsed, rest)) {
			*purpose = parsed;
			return true;
		}
	}
	return false;
}

bool purpose_parse(struct purpose *purpose, const char *text)
{
	const char *place_text = text_after(text, PLACED_CHECK);
	struct purpose place;

	if (!place_text)
		return parse_plain_purpose(purpose, text);
	if (!parse_plain_purpose(&place, place_text) || place.kind == PURPOSE_SSH ||
	    purpose_needs_proof(place))
		return false;
	*purpose = purpose_to_check(place);
	return true;
}

struct purpose purpose_to_check(struct purpose session)
{
	return (struct purpose){ PURPOSE_CHECK, session.step, session.kind, session.rank };
}

bool purpose_needs_proof(struct purpose purpose)
{
	return purpose.kind == PURPOSE_CHECK || purpose.kind == PURPOSE_LOG;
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
