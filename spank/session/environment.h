/* A session's environment: the task's, less the submit host's part and MPI's, plus the client's. */
#pragma once

#include "common/util/list.h"

/* `environment` starts as the task's. `from_sshd` is what sshd would have given the shell. */
void environment_for_session(struct list *environment, char *const *from_sshd);
