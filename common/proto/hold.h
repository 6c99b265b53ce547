/*
 * --devssh-hold. Slurm ends a step when its task does, and a callback that waited would drain the
 * node. So each task forks: Slurm's task becomes devssh-hold, and its child goes on to run the
 * program.
 *
 * devssh-hold and devsshd share a socket for the messages of local.h. devsshd sends an empty one
 * once it has its snapshot of the program. If the program fails, devssh-hold sends its exit status,
 * an int, and ends when devsshd closes the socket.
 */
#pragma once

#define HOLD_PROGRAM PKGLIBEXECDIR "/devssh-hold"

enum {
	HOLD_SOCKET_FD = 3,
	HOLD_EXEC_WATCH_FD, /* reaches end of file when the child execs, which also stops it */
	HOLD_PMIX_FD,	    /* a listener, if a second argument gives the port of Slurm's PMIx */
	HOLD_FD_COUNT
};

/*
 * With this argument it shows that it can run, and prepares for PMIx. It reads the task's variables
 * from stdin. If they name a PMIx server, it listens on the TCP socket HOLD_TRIAL_PMIX_FD, and
 * prints that server's port and then the variables to change, each ended by a NUL.
 */
#define HOLD_TRIAL "--trial"
#define HOLD_TRIAL_PMIX_FD 3
