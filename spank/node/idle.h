/* One node's answer to a server that counts the job's idle time. */
#pragma once

#include "common/util/error.h"
#include "spank/server/base/server.h"

int idle_answer(struct server *server, uint32_t step, char *const *words, struct error *err);
