/* Keeping the job's PATH in login shells, whose profile may reset it. No file is changed for that. */
#pragma once

#include "common/util/list.h"

/* `script` is spank/lend/bash-env, as the session sees it. */
void login_shell_keep_path(struct list *environment, const char *script);
