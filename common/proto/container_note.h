/*
 * How an srun that starts a container tells its job's server on that node, in case the container
 * has gone again before anyone connects. The note is only a connection to an abstract socket.
 */
#pragma once

/* The socket's name, a format for the uid and the job's id. The plugin dials it. */
#define CONTAINER_NOTE_NAME "devssh-containers-%u-%u"
