/*
 * Keeps sshd's forwards on loopback to the job's owner, since the node's other users share
 * loopback. A port of -R serves only the owner and root. -L, -D and -W reach only the owner's ports
 * and the system's. Whatever cannot be told is refused.
 */
#pragma once

#include <stdbool.h>
#include <sys/socket.h>

#include "common/proto/target.h"

/* Call it before entering: from inside a container, root and other users all have one uid. */
void forwards_guard(const struct target *target);

/* Whether sshd may listen there. If not, errno is set. */
bool forwards_may_bind(const struct sockaddr *address);
