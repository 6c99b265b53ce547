/* Choosing where a session lands. */
#pragma once

#include "common/hello.h"
#include "common/target.h"
#include "spank/server/server.h"

/* Fills in all of `target`, or its refusal. The caller closes it. */
void landing_choose(struct target *target, const struct server *server, struct wish wish);
