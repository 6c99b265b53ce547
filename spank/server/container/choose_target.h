/* Choosing where a session lands. */
#pragma once

#include "common/auth/hello.h"
#include "spank/ipc/target.h"
#include "spank/server/base/server.h"

/* Fills in all of `target`, or its refusal. The caller closes it. */
void landing_choose(struct target *target, const struct server *server, struct wish wish);
