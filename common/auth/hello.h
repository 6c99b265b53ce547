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
#define HELLO_LINE_MAX 1024 /* with its newline */
#define HELLO_DEADLINE_MS 5000

/* What the client has come for: a session, or the answer to a question. */
struct purpose {
	/* Where the session belongs. */
	enum purpose_kind {
		PURPOSE_SSH,  /* wherever the server thinks best */
		PURPOSE_HOST, /* outside any container */
		PURPOSE_STEP, /* beside the tasks of `step` */
		PURPOSE_RANK, /* beside `rank` of `step` */
	} kind;
	uint32_t step;
	uint32_t rank;
	bool needs_container; /* it must not land on the host */
	enum purpose_question {
		QUESTION_NONE,
		QUESTION_CHECK,	  /* findings about the place of such a session */
		QUESTION_LOG,	  /* the server's log */
		QUESTION_READY,	  /* whether such a session would find its place now */
		QUESTION_REFUSAL, /* why the login from `port` of the client's host was refused */
	} question;
	uint16_t port;
};

/* The last two questions get one line, or none: one of these, and then the reason if there is one. */
enum answer_code { ANSWER_READY = '+', ANSWER_NOT_YET = '?', ANSWER_REFUSED = '-' };

/* Among the findings of QUESTION_CHECK, this whole line says that a login needs a key. */
#define FINDING_NEEDS_KEY "needs-key"

struct purpose_text {
	char text[64];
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

/* True where the answer is for the owner alone, and no SSH follows in which a key could vouch. */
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
