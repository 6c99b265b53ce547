/* The socket of a forwarded agent. */
#pragma once

#include "common/util/list.h"

/* Points SSH_AUTH_SOCK, as sshd has set it, at where the socket really is. */
void agent_name_socket(struct list *environment);
