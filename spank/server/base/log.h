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

/* These are rate-limited, each by itself, so only the main process calls them. */
void log_login(const struct server *server, const char *peer, const char *method);
void log_refusal(const struct server *server, const char *peer, const char *reason);

/* Counts, in a line of its own, what a flood that has ended left out. Returns when to call again. */
int64_t log_attend(const struct server *server, bool last_call);
