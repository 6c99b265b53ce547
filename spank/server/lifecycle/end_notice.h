/* What a server that ends tells its sessions. */
#pragma once

#include "spank/server/connection/supervisor.h"

/* It may ask the controller, for less time than Slurm gives a step to end. */
struct notice end_notice_make(const struct server *server);
