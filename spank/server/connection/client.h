/* A connection, and what its hello has established. */
#pragma once

#include <stdbool.h>

#include "common/auth/hello.h"

struct client {
	int fd;
	bool proved;  /* to be the job's owner */
	bool keyless; /* proved, and the site asks for no key besides */
	struct purpose purpose;
	struct tcp_end peer;
};
