/* devsshd's command line, which only the plugin writes. */
#pragma once

#include "spank/server/base/server.h"

int arguments_parse(struct server *server, int count, char **words, struct error *err);
