/* What a server that ends tells its sessions. */
#pragma once

#include "spank/server/base/server.h"

/* It may ask the controller, for less time than Slurm gives a step to end. */
struct error end_notice_make(const struct server *server);
