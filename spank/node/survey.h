/* Telling the login node what runs here. `step` is as for ranks_list(). */
#pragma once

#include "spank/server/base/server.h"

void survey_processes(const struct server *server, uint32_t step);

/* Those that run, and those that have failed and are held. */
void survey_ranks(const struct server *server, uint32_t step);
