/* Lines for the job's stderr and the node's syslog. The journal gets a copy of each. */
#pragma once

#include "spank/server/base/server.h"

/* One line in the job's stderr. */
void log_to_job(const struct server *server, const char *format, ...) PRINTF_LIKE(2, 3);

/* These are rate-limited, each by itself, so only the main process calls them. */
void log_login(const struct server *server, const char *peer, const char *method);
void log_refusal(const struct server *server, const char *peer, const char *reason);

/* Counts, in a line of its own, what a flood that has ended left out. Returns when to call again. */
int64_t log_attend(const struct server *server, bool last_call);
