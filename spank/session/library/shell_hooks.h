/*
 * Start-up files may add to the environment that a shell inherits, but not change it. For that each
 * shell reads a hook of spank/lend/ after them. No file of the user's or the image's is changed.
 */
#pragma once

#include "common/util/list.h"

/*
 * `hooks` is their directory, as the session sees it, and SHELL must be set. `command` may be NULL.
 * Returns the program to start as the session's shell, which is a value in `environment`.
 */
const char *shell_hooks_install(struct list *environment, const char *hooks, const char *command);
