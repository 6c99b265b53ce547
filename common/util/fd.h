/* Descriptors. Every one made here closes on exec. Failures return -1 or NULL, with errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define AUTO_CLOSE __attribute__((cleanup(fd_close)))

/* Closes *fd if it is open, sets it to -1, and keeps errno. */
void fd_close(int *fd);

/* Hands *fd on, so that its scope does not close it. */
int fd_take(int *fd);

/* Closes every descriptor from `first` up. */
void fd_close_from(int first);

/* Lets this process open as many as its hard limit allows. */
void fd_raise_limit(void);

int fd_write_all(int fd, const void *data, size_t length);

/* Reads a whole file from its start, and adds a NUL. More than `limit` bytes is EFBIG. */
char *fd_read_all(int fd, size_t limit, size_t *length);
char *fd_read_path(int directory, const char *path, size_t limit, size_t *length);

/* Waits for poll() `events`. Past the deadline it is ETIMEDOUT. */
int fd_wait(int fd, short events, int64_t deadline);

bool fd_is_same_file(int one, int other);

/* A file in memory that holds `data`. */
int fd_from_bytes(const void *data, size_t length);

/* A name by which our children can open our `fd`, though they close what they inherit. */
struct fd_path {
	char text[sizeof("/proc/2147483647/fd/2147483647")];
};
struct fd_path fd_path(int fd);
