/* Where a job's plain name leads, as --devssh-place says. */
#pragma once

#include <stdbool.h>

enum place_option { SAID_NOTHING, SAID_HOST, SAID_CONTAINER };

/* Takes "host" or "container". On false, `place` is untouched. */
bool place_option_parse(enum place_option *place, const char *text);

/* Empty for SAID_NOTHING. */
const char *place_option_text(enum place_option place);
