/* The socket of a forwarded agent. */
#pragma once

#include "common/util/list.h"

/* Points SSH_AUTH_SOCK, as sshd has set it, at the link to the newest agent. */
void agent_name_socket(struct list *environment);
