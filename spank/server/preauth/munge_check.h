/*
 * Asks munged about one hello, in a child. Anyone can send a hello, and libmunge waits seconds for
 * a munged that hangs, which the server must not.
 */
#pragma once

#include <sys/types.h>

#include "common/auth/hello.h"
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

struct notary {
	pid_t pid;
	int channel; /* readable once the verdict is in; -1 if there is no child */
};

/* On failure there is no child, and notary_finish() says so. */
void notary_start(struct notary *notary, const struct hello *hello, const char *credential,
		  const struct server *server);

/* Takes the verdict, without waiting for it, and ends the child. */
struct verdict notary_finish(struct notary *notary);
