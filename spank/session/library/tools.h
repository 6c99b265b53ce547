/*
 * Showing a session the programs that the host lends, with no mount and no file in the container.
 *
 * An idle process in the container's namespaces has the host's directory of them as its working
 * directory. So they are at /proc/PID/cwd, for as long as the supervisor lets it live.
 */
#pragma once

#include "common/proto/target.h"
#include "common/util/list.h"

/* Call it before entering. */
void tools_look_on_host(void);

/* Call it once inside. Without it, or if it fails, sessions just borrow nothing. */
void tools_open(const struct target *target, int control);

/* The name of the socket of common/proto/lend.h. */
const char *tools_socket(void);

/*
 * tmux gives a pane the PATH of whichever connection asked for it, and the pane outlasts that one.
 * So the first connection's process serves all who share its session directory, and stays until
 * they have gone. Returns true if that is ours.
 */
bool tools_share(int session_directory);

/* Puts them within reach of a session. */
void tools_offer(const struct target *target, struct list *environment);

/* The directory of the shells' hooks, for the caller to free; or NULL if they cannot run here. */
char *tools_shell_hooks(void);
