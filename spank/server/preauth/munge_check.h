/*
 * Asks munged about one hello, in a child. Anyone can send a hello, and libmunge waits seconds for
 * a munged that hangs, which the server must not.
 */
#pragma once

#include "common/auth/hello.h"
#include "common/util/worker.h"
#include "spank/server/base/server.h"

struct verdict {
	enum verdict_kind {
		VERDICT_UNKNOWN, /* one side has no MUNGE */
		VERDICT_OWNER,
		VERDICT_FALSE,
	} kind;
	struct hello_line answer; /* for the owner: our own credential */
	struct error reason;	  /* for anyone else */
};

/* On failure there is no child, and munge_check_finish() says so. */
void munge_check_start(struct worker *check, const struct hello *hello, const char *credential,
		       const struct server *server);

/* Takes the verdict, without waiting for it, and ends the child. */
struct verdict munge_check_finish(struct worker *check);
