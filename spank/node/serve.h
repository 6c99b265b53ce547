/* The task of an attach step: it starts a server, as the plugin does. See common/proto/attach.h. */
#pragma once

#include "common/util/error.h"
#include "spank/server/base/server.h"

/* Returns when the server lets the step end. */
int serve_step(struct server *server, uint32_t step, char *const *words, struct error *err);
