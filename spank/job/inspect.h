/* The node's part of `devssh-resolve --check`: what in the container would stop an IDE. */
#pragma once

#include "common/proto/target.h"
#include "spank/server/base/server.h"

/* Writes one finding a line, after "ok " or "warn ". The caller ends up in its user namespace. */
void inspect_target(const struct server *server, struct target *target, int out);
