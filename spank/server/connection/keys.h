/* The public keys that may log in. They are read on the host, afresh for each connection. */
#pragma once

#include "spank/server/base/server.h"

/* Adds the files that sshd's AuthorizedKeysFile setting names for the owner. */
void keys_add_files(struct list *files, const char *setting, const struct owner *owner);

/* Returns a file in memory with the keys of every file that can be trusted, or -1. */
int keys_gather(const struct server *server, int patience_ms);

/* Names the other files in the job's stderr, and a --devssh-keys file that is gone or spoilt. */
void keys_warn(const struct server *server);
