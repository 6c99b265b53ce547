/*
 * The server's own log, for `devssh-resolve --log`: the latest of what it and its children wrote to
 * stderr. It stays in memory, so that it needs no writable place and leaves no file.
 */
#pragma once

/* Makes stderr a pipe that never blocks. Returns its other end, or -1. */
int journal_open(void);

/* Takes in what that end holds. */
void journal_collect(int fd);

void journal_write(int out);

/* With no time in front; empty if there is none. */
const char *journal_last_line(void);

/* Adds a line, from the server or from any of its children. */
void journal_inform(const char *line);

/* For the server alone. sshd repeats a client's newlines, but no line of its can bear this mark. */
void journal_audit(const char *line);
