/* The public keys that may log in. They are read on the host, afresh for each connection. */
#pragma once

#include "common/util/list.h"
#include "spank/server/base/server.h"

/* The owner's keys are those of authorized_keys, and a guest's those of --devssh-keys. */
enum keys_of { KEYS_OF_OWNER, KEYS_OF_GUESTS, KEYS_OF_COUNT };

/* Adds the files that sshd's AuthorizedKeysFile setting names for the owner. */
void keys_add_files(struct list *files, const char *setting, const struct owner *owner);

/* Makes two files in memory, with the keys of every file that can be trusted. Returns 0 or -1. */
int keys_gather(int keys[KEYS_OF_COUNT], const struct server *server, int patience_ms);

/* Names the other files in the job's stderr, and a --devssh-keys file that is gone or spoilt. */
void keys_warn(const struct server *server);
