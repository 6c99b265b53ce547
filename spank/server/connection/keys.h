/* The public keys that may log in. They are read on the host, afresh for each connection. */
#pragma once

#include "common/util/list.h"
#include "spank/server/base/server.h"

/* The owner's keys are those of authorized_keys, and a guest's those of --devssh-keys. */
enum keys_of { KEYS_OF_OWNER, KEYS_OF_GUESTS, KEYS_OF_COUNT };

/* Adds the files that sshd's AuthorizedKeysFile setting names for the owner. */
void keys_add_files(struct list *files, const char *setting, const struct owner *owner);

enum keys_for {
	KEYS_FOR_LOGIN,
	KEYS_FOR_KEYLESS_LOGIN, /* some clients offer a key, though they need none */
	KEYS_FOR_WARNINGS, /* at the start: the job's stderr hears of each file that is left out */
};

/*
 * Makes two files in memory, with the keys of every file that can be trusted, and tells the journal
 * of the others. Returns 0 or -1.
 */
int keys_gather(int keys[KEYS_OF_COUNT], const struct server *server, enum keys_for purpose);
