/* Lines from a stream whose later bytes are for another reader. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Reads one line and not a byte more, and drops its newline. End of file is ECONNRESET. */
int line_read(int fd, char *line, size_t size, int64_t deadline);
