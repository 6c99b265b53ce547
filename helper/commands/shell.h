/* devssh shell and devssh exec: a session through this host's ssh. */
#pragma once

#include "common/util/error.h"

/* Becomes that ssh, or returns -1. With no `command` it is a shell. */
int shell_run(int connection, char *const *command, struct error *err);
