/* Writing to a connection's sessions, through the children of sshd that stand in for them. */
#pragma once

/* Notes a new session, whose process has made the socket pair that `socket` is one end of. */
void sessions_add(int socket);

/* Writes `text` to those that have a terminal. The bytes of a command or a copy stay their own. */
void sessions_tell_terminals(const char *text);

/* Writes it to each one's stderr. */
void sessions_tell_all(const char *text);
