/*
 * How an srun that starts a container tells its job's server on that node, in case the container
 * has gone again before anyone connects. The note is only a connection to an abstract socket.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The socket's name, a format for the uid and the text of the job's id. The plugin dials it. */
#define CONTAINER_NOTE_NAME "devssh-containers-%u-%.10s"

/* Returns -1 if another server of the job listens already. */
int container_note_listen(uint32_t job);

/* Takes one from the listener. Returns whether it was the owner's. */
bool container_note_take(int listener);
