/* What the host's tmux needs of the host, once it has moved into a container. */
#pragma once

#include "common/util/list.h"
#include "spank/session/session_directory.h"

/* Call it before tmux moves: it reads the host's locale and descriptions of terminals. */
void tmux_prepare(void);

/* Call it afterwards: it puts those descriptions where `environment` then finds them. */
void tmux_offer_terminals(struct list *environment, const struct session_directory *shared);
