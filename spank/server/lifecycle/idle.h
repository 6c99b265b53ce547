/* --devssh-idle: ending the job once nobody has been logged in for a time. */
#pragma once

#include "spank/server/base/server.h"

/* Starts out as { 0 }. */
struct idle {
	int64_t since; /* 0 while someone is connected */
	bool warned;
};

/* Warns, or ends the job, if that is due. Returns when to call again. */
int64_t idle_attend(struct idle *idle, struct server *server, bool connected);
