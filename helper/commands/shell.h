/* devssh shell and devssh exec: a session through this host's ssh. */
#pragma once

#include "common/util/error.h"
#include "helper/base/status.h"
#include "helper/find/lookup.h"

/* With no `command` it is a shell. It returns only if it cannot start, and else ends as ssh does. */
enum status shell_run(const struct outcome *found, int connection, char *const *command,
		      struct error *err);
