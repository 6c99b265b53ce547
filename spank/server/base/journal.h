/*
 * The server's own log, for `devssh-resolve --log`: the latest of what it and its children wrote to
 * stderr. It stays in memory, so that it needs no writable directory and leaves no file.
 */
#pragma once

#include "common/util/error.h"

/* Makes stderr a pipe that never blocks. Returns its other end, or -1. */
int journal_open(void);

/* Takes in what that end holds. */
void journal_collect(int fd);

void journal_write(int out);

/* With no time in front; empty if there is none. */
const char *journal_last_line(void);

/* Adds a line, from the server or from any of its children. */
void journal_inform(const char *format, ...) PRINTF_LIKE(1, 2);

/* Only the main process adds audit lines, so a client cannot forge one through sshd's stderr. */
void journal_audit(const char *line);
