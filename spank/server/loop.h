/* The main process. It sleeps in one poll(), with no timer unless something is due. */
#pragma once

#include "spank/server/base/server.h"

/* Serves until the task ends, and then leaves nothing behind. Fails only as it starts. With no
 * `listener` it stands by, and makes one if the task fails. */
int loop_run(struct server *server, int listener, int hold_socket, struct error *err);
