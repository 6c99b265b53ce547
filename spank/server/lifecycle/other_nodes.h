/* How long ago someone was last logged in to another server of the job, in milliseconds. */
#pragma once

#include "common/util/error.h"
#include "spank/server/base/server.h"

/* With this argument and a job's id, devsshd prints the answer for its node, and ends. */
#define LAST_LOGIN_OPTION "--last-login="

/* Of all its steps, nodes and heterogeneous parts. NEVER if nobody was; -1 if it cannot be told. */
int64_t last_login_in_job(const struct server *server, struct error *err);

void last_login_print(uint32_t job);
