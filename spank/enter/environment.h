/* A session's environment: the task's, less the submit host's part, plus the connection's. */
#pragma once

#include "common/util/list.h"

/* `environment` starts as the task's. `from_sshd` is what sshd would have given the shell. */
void environment_for_session(struct list *environment, char *const *from_sshd);
