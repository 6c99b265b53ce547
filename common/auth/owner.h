/* The user that this process runs as, by the host's own user database. */
#pragma once

#include <limits.h>

#include "common/util/error.h"

struct owner {
	char name[LOGIN_NAME_MAX];
	char home[PATH_MAX];
	char shell[PATH_MAX];
};

int owner_look_up(struct owner *owner, struct error *err);
