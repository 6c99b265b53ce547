/*
 * The one place for the files of a server's sessions, such as the agent's socket. It is in the /tmp
 * of whoever needs it, and made only then. The server removes the host's as it ends.
 */
#pragma once

struct runtime_directory {
	char path[32];
};

/* A name that nobody could have taken first. */
struct runtime_directory runtime_directory_name(void);

/* Returns 0 if it is there now, and private; or -1 with errno. */
int runtime_directory_make(const struct runtime_directory *directory);

void runtime_directory_remove(const struct runtime_directory *directory);
