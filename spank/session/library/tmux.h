/* What the host's tmux needs of the host, once it has moved into a container. */
#pragma once

#include "common/util/list.h"
#include "spank/session/session_directory.h"

/* Before it moves. */
void tmux_prepare(void);

/* After: puts the host's descriptions of terminals where `environment` then finds them. */
void tmux_offer_terminals(struct list *environment, const struct session_directory *shared);
