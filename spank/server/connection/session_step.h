/*
 * The sessions' step. Slurm marks a step for any kill in its cgroup, so sessions must not share the
 * task's. A server has one for each set of GPUs that its logins need, and they end with it.
 */
#pragma once

#include "common/slurm/gpus.h"
#include "common/util/error.h"
#include "spank/server/base/server.h"

/*
 * Starts the step unless it runs. Returns a socket to a new runner there, or -1 with the cause in
 * `err`. The caller must adopt orphans, and have no descendant that is about to become one.
 */
int session_step_connect(const struct server *server, struct gpus gpus, struct error *err);
