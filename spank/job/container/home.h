/* What becomes of the files that a session puts in its home. */
#pragma once

#include "common/proto/target.h"
#include "common/util/list.h"

struct home_facts {
	bool exists, is_writable;
	bool is_from_host; /* else it ends with the container */
};

/* The HOME in `environment`, or else the owner's. */
const char *home_path(const struct target *target, const struct list *environment);

/* It may hang, and it moves the caller into the container's user namespace. */
struct home_facts home_look(const struct target *target);

/* Whether the target's home is in its container alone. A home that hangs is not. */
bool home_is_unmounted(const struct target *target);
