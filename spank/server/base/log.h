/* Lines for the job's stderr and the node's syslog. The journal gets a copy of each. */
#pragma once

#include <inttypes.h>

#include "server.h"

int log_open(int job_stderr, struct error *err);

/* One line in the job's stderr. It never waits. A child must keep log_descriptor() for it. */
void log_to_job(const char *format, ...) PRINTF_LIKE(1, 2);
int log_descriptor(void);

/* Has the lines so far written. Returns what to watch for more, as log_queue_attend() does. */
int log_deliver(void);

enum audit_event { AUDIT_LOGIN, AUDIT_LOGOUT, AUDIT_REFUSED };

/*
 * Writes "EVENT user=NAME job=ID " and then the format to syslog. Each event has its own rate
 * limit, so only the main process calls this.
 */
void log_audit(const struct server *server, enum audit_event event, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Counts, in a line of its own, what a flood that has ended left out. Returns when to call again. */
int64_t log_attend(const struct server *server, bool last_call);
