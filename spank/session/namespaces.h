/* Moving a single-threaded process into a container's namespaces and root. See land.h. */
#pragma once

#include "common/proto/target.h"

/* Returns 0, or -1 with errno. With a PID namespace it returns in a child, and the caller waits. */
int namespaces_join(const struct target *target);

/*
 * Drops the capabilities that joining has granted, since sshd and sftp never exec. The container's
 * root keeps them all. Others keep CAP_SYS_PTRACE if they `may_trace`.
 */
int namespaces_keep_capabilities(bool may_trace);
