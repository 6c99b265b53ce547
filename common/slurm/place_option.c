#include "place_option.h"

#include <string.h>

static const char *const names[] = {
	[SAID_NOTHING] = "", [SAID_HOST] = "host", [SAID_CONTAINER] = "container"
};

bool place_option_parse(enum place_option *place, const char *text)
{
	for (enum place_option each = SAID_HOST; each <= SAID_CONTAINER; each++) {
		if (strcmp(text, names[each]) == 0) {
			*place = each;
			return true;
		}
	}
	return false;
}

const char *place_option_text(enum place_option place)
{
	return names[place];
}
