/*
 * How an srun that starts a container tells its job's server on that node, in case the container
 * has gone again before anyone connects. The note is only a connection to an abstract socket. It
 * stays in the listener's queue, which nothing watches, so it wakes no server.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The socket's name, a format for the uid and the text of the job's id. The plugin dials it. */
#define CONTAINER_NOTE_NAME "devssh-containers-%u-%.10s"

/* Returns -1 if another server of the job listens already. */
int container_note_listen(uint32_t job);

/* Empties the queue. Returns whether a note of the owner's was in it. */
bool container_note_take(int listener);
