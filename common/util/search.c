#include "search.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "memory.h"
#include "text.h"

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

void search_extend(char **path, const char *directories, const char *except)
{
	AUTO_FREE char *copy = memory_format("%s", directories ? directories : "");

	memory_append(path, "%s", "");
	for (char *rest = copy; rest;) {
		const char *directory = strsep(&rest, ":");
		AUTO_FREE char *all = memory_format(":%s:", *path);
		AUTO_FREE char *one = memory_format(":%s:", directory);

		if (*directory && !strstr(all, one) && !(except && text_after(directory, except)))
			memory_append(path, "%s%s", **path ? ":" : "", directory);
	}
}
