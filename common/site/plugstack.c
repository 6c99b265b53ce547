#include "plugstack.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/util/fd.h"
#include "common/util/memory.h"

#define FILE_MAX ((size_t)1 << 20)
#define INCLUDES_MAX 256
#define BLANKS " \t\r"

static void take_plugin(struct plugstack *stack, const char *file, const char *plugin, char **rest)
{
	const char *name = basename(plugin);

	if (strstr(name, "devssh")) {
		if (stack->count++ > 0)
			return;
		stack->file = memory_format("%s", file);
		stack->plugin = memory_format("%s", plugin);
		for (const char *word; (word = strtok_r(NULL, BLANKS, rest));)
			list_add(&stack->settings, "%s", word);
	} else if (stack->count == 0 && !stack->container &&
		   (strstr(name, "pyxis") || strstr(name, "container"))) {
		stack->container = memory_format("%s", name);
	}
}

/* NOLINTBEGIN(misc-no-recursion): INCLUDES_MAX bounds it. */

/* A relative pattern starts from the including file's directory. One that fits nothing is fine. */
static int include(struct plugstack *stack, const char *file, const char *pattern,
		   struct error *err)
{
	const char *slash = pattern[0] == '/' ? NULL : strrchr(file, '/');
	AUTO_FREE char *full =
		memory_format("%.*s%s", slash ? (int)(slash - file) + 1 : 0, file, pattern);
	glob_t matches;
	int result = 0;

	if (glob(full, 0, NULL, &matches) != 0)
		return 0;
	for (size_t i = 0; i < matches.gl_pathc && result == 0; i++)
		result = plugstack_read(stack, matches.gl_pathv[i], err);
	globfree(&matches);
	return result;
}

int plugstack_read(struct plugstack *stack, const char *path, struct error *err)
{
	if (stack->files_read++ > INCLUDES_MAX) {
		errno = ELOOP;
		return error_set(err, "the includes never end, at %s", path);
	}

	AUTO_FREE char *text = fd_read_path(AT_FDCWD, path, FILE_MAX, NULL);

	if (!text)
		return error_set(err, "cannot read %s: %s", path, strerror(errno));
	for (char *lines = text; lines;) {
		char *rest = strsep(&lines, "\n");

		*strchrnul(rest, '#') = '\0';

		const char *keyword = strtok_r(rest, BLANKS, &rest);
		const char *name = keyword ? strtok_r(NULL, BLANKS, &rest) : NULL;

		if (!name)
			continue;
		if (strcasecmp(keyword, "include") == 0 && include(stack, path, name, err) < 0)
			return -1;
		if (strcasecmp(keyword, "required") == 0 || strcasecmp(keyword, "optional") == 0)
			take_plugin(stack, path, name, &rest);
	}
	return 0;
}

/* NOLINTEND(misc-no-recursion) */

void plugstack_free(struct plugstack *stack)
{
	free(stack->file);
	free(stack->plugin);
	free(stack->container);
	list_free(&stack->settings);
	*stack = (struct plugstack){ 0 };
}
