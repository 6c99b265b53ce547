/* Speaking to a connection's sessions, and ending them. */
#pragma once

/* Writes `text` to those that have a terminal. The bytes of a command or a copy stay their own. */
void sessions_tell_terminals(const char *text);

/* Writes `reason` to each one's stderr, then hangs up on all that they started. */
void sessions_end(const char *reason);
