/* Looking at a container's files from the host. */
#pragma once

#include <sys/types.h>

/* Opens `path` as a process whose root is `root` would, absolute links and all. */
int files_open(int root, const char *path, int flags);

/* As the process itself names it; or NULL. The caller frees it. */
char *files_working_directory(pid_t pid);

/* The path of an open file, as seen where it was opened; or NULL. The caller frees it. */
char *files_inside_path(int fd);

/*
 * `fd` is a file as process `pid` sees it. If it was mounted in from the host, returns its path
 * there, for the caller to free. A file of the image, or of a mount of the container's own, has
 * none.
 */
char *files_host_path(pid_t pid, int fd);
