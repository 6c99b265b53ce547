/* The node's part of `devssh-resolve --check`: what in the container would stop an IDE. */
#pragma once

#include "common/auth/hello.h"
#include "spank/server/base/server.h"

/* Writes one finding a line, each after "ok ", "warn " or "fail ". */
void inspect_report(const struct server *server, struct purpose purpose, int out);
