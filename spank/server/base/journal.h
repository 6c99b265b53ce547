/*
 * The server's own log, for `devssh-resolve --log`: the latest of what it and its children wrote to
 * stderr. It stays in memory, so that it needs no writable directory and leaves no file.
 */
#pragma once

/* Makes stderr a pipe that never blocks. Returns its other end, or -1. */
int journal_open(void);

/* Takes in what that end holds. */
void journal_collect(int fd);

void journal_write(int out);

/* With no time in front; empty if there is none. */
const char *journal_last_line(void);

/*
 * Only for the main process; a child writes to its stderr, and that is of the kind "info". So a
 * client cannot forge a line of another kind through sshd's stderr.
 */
void journal_add(const char *kind, const char *line);
