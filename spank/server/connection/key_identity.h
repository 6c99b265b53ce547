/* Which key logged in, for the audit line. ssh-keygen computes every fingerprint. */
#pragma once

#include "keys.h"

/* Both are empty if ssh-keygen has failed. */
struct key_identity {
	char fingerprint[64]; /* as ssh-keygen -l prints it */
	char whose[8];	      /* "guest" if only --devssh-keys lets it in; else "owner" */
};

/* `key` is a file with one key or certificate, and `keys` are the files that sshd was given. */
struct key_identity key_identity_of(int key, const int keys[KEYS_OF_COUNT]);
