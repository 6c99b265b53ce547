/* The one question that a devsshd answers for the job's other processes on its node. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "common/util/local.h"

struct server_answer {
	int64_t login_ago; /* in milliseconds, or NEVER */
	uint16_t port;
	bool is_holding; /* held_send() then sends more */
};

/* Where that server listens. To connect is to ask. */
struct local_name server_question_name(pid_t server);

/* Returns the connection, for what may follow; or -1, and an answer of zeros. */
int server_question_ask(struct server_answer *answer, pid_t server);

/*
 * Returns the port of the job's newest other server here, or 0. An attach step prefers a server
 * that is there already, which knows the job's options.
 */
uint16_t server_question_find_port(uint32_t job, uint32_t *step);

/*
 * Returns the fewest milliseconds since a login, or NEVER for none. A server that does not answer,
 * or that has --devssh-idle=never, counts as one to which someone is connected now.
 */
int64_t server_question_last_login(uint32_t job);
