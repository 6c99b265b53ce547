/* Which shell a session gets, and how it is started. */
#pragma once

#include "common/util/list.h"

/* The user's own if the image has it, else bash, else sh. The caller frees it. */
char *shell_choose(const char *users_shell, const struct list *environment);

/* Never a login shell, as the job has its environment already. `command` may be NULL. */
void shell_arguments(struct list *argv, const char *shell, const char *command);
