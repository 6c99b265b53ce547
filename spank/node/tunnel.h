/* The far end of a tunnel. See common/proto/tunnel.h. */
#pragma once

#include "common/util/error.h"
#include "spank/server/base/server.h"

int tunnel_serve(struct server *server, uint32_t step, char *const *words, struct error *err);
