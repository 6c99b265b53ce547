/* devssh-idle: the server's child that watches the job for work while nobody is connected. */
#pragma once

#include <stdbool.h>

#include "spank/server/base/server.h"

#define IDLE_SPARING "cannot %s the idle job (%s); trying again later"

/*
 * Warns the job, and returns true once it has been idle for its whole time. Returns false if the
 * server closes `channel` first. The caller has called cluster_open().
 */
bool idle_watch(const struct server *server, int channel);
