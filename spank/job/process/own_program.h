/* Telling devssh's own programs by their executables. A user's program may have any name. */
#pragma once

#include <sys/types.h>

#define SERVER_NAME "devsshd"

enum own_program {
	OWN_NONE,
	OWN_SERVER, /* devsshd, or a fork of it */
	OWN_NODE,   /* devssh-node, likewise */
	OWN_OTHER,  /* such as devssh-hold, whose child is the user's */
};

/* Any installation counts, such as one in the user's home, and so does a file that was replaced. */
enum own_program own_program_of(pid_t pid);
