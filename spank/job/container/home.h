/* What becomes of the files that a session puts in its home. */
#pragma once

#include "common/proto/target.h"

enum home_state { HOME_KEPT, HOME_MISSING, HOME_READ_ONLY, HOME_LOST_WITH_CONTAINER };

/* It may hang, and it moves the caller into the container's user namespace. */
enum home_state home_look(const struct target *target, const char *home);

/* Whether the target's home is in its container alone. A home that hangs is not. */
bool home_is_unmounted(const struct target *target);
