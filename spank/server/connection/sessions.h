/* Writing to a connection's sessions, through the children of sshd that stand in for them. */
#pragma once

/* Why sessions end. */
#define SERVER_STOPPED "the server of job %u has stopped, and this session with it"
#define STEP_ENDED "step %s of job %u has ended, and this session with it"

/* Notes a new session, whose process has made the socket pair that `socket` is one end of. */
void sessions_add(int socket);

enum audience {
	TO_TERMINALS, /* the bytes of a command or a copy stay their own */
	TO_ALL_SESSIONS,
};

/* Writes a line to their stderr. */
void sessions_tell(enum audience audience, const char *text);
