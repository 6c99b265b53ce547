/* Which shell a session gets. */
#pragma once

#include "common/util/list.h"

/* The user's own if the image has it, else bash, else sh. The caller frees it. */
char *shell_choose(const char *users_shell, const struct list *environment);
