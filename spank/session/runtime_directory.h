/*
 * The place for a server's own files, such as the script of a lent sbatch. It is in the host's
 * /tmp, and made only when it is needed. The server removes it as it ends.
 */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

#include "common/proto/directories.h"

/* A name that nobody could have taken first. */
struct runtime_directory runtime_directory_name(void);

/* Returns 0 if it is there now, and private; or -1 with errno. */
int runtime_directory_make(const struct runtime_directory *directory);

bool runtime_directory_is_private(const struct stat *st);

/* With all that is in it, but only if it is private. */
void runtime_directory_remove(const char *path);
