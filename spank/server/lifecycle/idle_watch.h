/* devssh-idle: the server's child that watches the job for work while nobody is connected. */
#pragma once

#include "spank/server/base/server.h"

#define IDLE_SPARING "cannot %s the idle job (%s); trying again later"

/* Warns the job, and returns once it has been idle for its whole time. Call cluster_open() first. */
void idle_watch(const struct server *server);
