#include "search.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "memory.h"

char *search_program(const char *directories, const char *name)
{
	AUTO_FREE char *copy = memory_format("%s", directories);

	for (char *rest = copy; rest && *name;) {
		const char *directory = strsep(&rest, ":");
		char *candidate = memory_format("%s/%s", directory, name);

		if (*directory == '/' && access(candidate, X_OK) == 0)
			return candidate;
		free(candidate);
	}
	return NULL;
}
