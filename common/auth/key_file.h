/* Files of public keys: whether they can be trusted, and what they hold. */
#pragma once

#include <stddef.h>

#include "common/util/error.h"

#define KEY_FILE_MAX ((size_t)1 << 20)

/*
 * Reads a file that only our user and root can change, by the rule of sshd's StrictModes: it, and
 * each directory above it up to `home`. Returns its bytes, for the caller to free; or NULL, with
 * errno ENOENT if there is no such file.
 */
char *key_file_read(const char *path, const char *home, size_t *length, struct error *err);

/* The same for a file that must hold keys and nothing else. Returns them as key_text.h says. */
char *key_file_read_strictly(const char *path, const char *home, struct error *err);
