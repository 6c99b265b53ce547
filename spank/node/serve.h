/* The task of an attach step at a site with no plugin: it starts the server, as the plugin would. */
#pragma once

#include "common/util/error.h"
#include "spank/server/base/server.h"

/* Returns when the server lets the step end. */
int serve_step(struct server *server, uint32_t step, char *const *words, struct error *err);
