/* devssh shell and devssh exec: a session through this host's ssh. */
#pragma once

#include "invocation.h"

/* It returns only if ssh cannot start, and else ends as ssh does. */
enum status shell_run(struct invocation *call, struct error *err);
