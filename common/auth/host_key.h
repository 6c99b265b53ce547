/* The user's one host key, ~/.config/devssh/host_key, which serves all their jobs and nodes. */
#pragma once

#include "common/util/error.h"

/* Makes ~/.config/devssh if need be. Returns its path, for the caller to free, or NULL. */
char *host_key_directory(const char *home, struct error *err);

/* Where the key is, or would be. The caller frees it. */
char *host_key_path(const char *home);

/* Makes the key if there is none, and never replaces one. Checks that it is private. */
int host_key_ensure(const char *home, struct error *err);

/* Returns "TYPE BASE64", for the caller to free; or NULL if the key or ssh-keygen is damaged. */
char *host_key_public(const char *home, struct error *err);
