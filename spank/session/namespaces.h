/* Moving a single-threaded process into a target's namespaces, root and directory. */
#pragma once

#include "common/proto/target.h"
#include "common/util/error.h"

/* If the target has a PID namespace, this returns in a child, for which the caller waits. */
int namespaces_join(const struct target *target, struct error *err);

/* The target's, or else the root. Apart from the rest, since a filesystem may hang. */
int namespaces_enter_directory(const struct target *target);

/* Joining grants them all, and sftp never execs. Root keeps them; others CAP_SYS_PTRACE at most. */
int namespaces_keep_capabilities(bool may_trace);
