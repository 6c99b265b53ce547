/*
 * The hello, by which `devssh-resolve --connect` and the server prove to each other that they are
 * the job's owner. Four lines come before the SSH stream:
 *
 *     client: devssh-1 NONCE PURPOSE
 *     server: devssh-1 NONCE
 *     client: CREDENTIAL    or "unsigned", where there is no MUNGE
 *     server: CREDENTIAL    or "unsigned"
 *
 * The server may put "refused REASON" in place of either of its lines. This file holds the texts;
 * credential.h signs them.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/util/error.h"
#include "common/util/tcp.h"

#define HELLO_TAG "devssh-1"
#define HELLO_UNSIGNED "unsigned"
#define HELLO_REFUSED "refused "
/* In the server's log: a login's purpose, and then where it landed, or why it was refused. */
#define LOG_SESSION "session for %s: "
#define LOG_REFUSED "refused: "

#define HELLO_LINE_MAX 1024 /* with its newline */
#define HELLO_DEADLINE_MS 5000

/* What the client has come for. */
struct purpose {
	enum purpose_kind {
		PURPOSE_SSH,   /* a session, wherever the server thinks best */
		PURPOSE_HOST,  /* a session outside any container */
		PURPOSE_STEP,  /* a session beside the tasks of `step` */
		PURPOSE_CHECK, /* findings about the container */
		PURPOSE_LOG,   /* the server's log */
		PURPOSE_RANK,  /* a session beside `rank` of `step` */
	} kind;
	uint32_t step;
	enum purpose_kind checked; /* for PURPOSE_CHECK: the kind of session to report on */
	uint32_t rank;
};

struct purpose_text {
	char text[48];
};

struct nonce {
	char text[33];
};

struct hello {
	uint32_t job;
	struct purpose purpose;
	struct nonce client_nonce, server_nonce;
	struct tcp_end client_end, server_end;
};

struct hello_line {
	char text[HELLO_LINE_MAX];
};

enum hello_side { HELLO_CLIENT, HELLO_SERVER };

struct purpose_text purpose_text(struct purpose purpose);
bool purpose_parse(struct purpose *purpose, const char *text);

/* The purpose that asks for findings about such a session. */
struct purpose purpose_to_check(struct purpose session);

/* True where no SSH follows the hello, so that no key vouches for either side. */
bool purpose_needs_proof(struct purpose purpose);

/* Fills in one side's nonce, and both ends as that side's own socket has them. */
int hello_begin(struct hello *hello, enum hello_side side, int fd, struct error *err);

/* A side's first line, without its newline. */
struct hello_line hello_opening(const struct hello *hello, enum hello_side side);

/* Takes in the first line that `side` sent. On -1, `hello` is untouched. */
int hello_parse_opening(struct hello *hello, enum hello_side side, const char *line,
			struct error *err);

/* What `side` signs. */
struct hello_line hello_statement(const struct hello *hello, enum hello_side side);

/* Sends a line without blocking: a socket that has carried only a hello has room for it. */
int hello_send(int fd, const char *format, ...) PRINTF_LIKE(2, 3);
