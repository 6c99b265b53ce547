/*
 * Showing a session the programs that the host lends, with no mount and no file in the container.
 *
 * An idle process in the container's namespaces has the host's directory of them as its working
 * directory. So they are at /proc/PID/cwd, for as long as the supervisor lets it live.
 */
#pragma once

#include "common/util/list.h"

/* Call it before entering a container. */
void tools_look_on_host(void);

/* Call it once inside a container. If it fails, sessions just borrow nothing. */
void tools_open(void);

/*
 * tmux gives a pane the PATH of whichever connection asked for it, and the pane outlasts that one.
 * So the first connection's process serves all who share its session directory, and stays until
 * they have gone. Returns true if that is ours.
 */
bool tools_share(int session_directory);

/* Puts the programs in the PATH of a session in a container. */
void tools_offer(struct list *environment);

/* The directory of the shells' hooks, for the caller to free; or NULL if they cannot run here. */
char *tools_shell_hooks(void);
