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

/* The lines yet to be read, the next one last, each with the file that it came from. */
struct pending {
	struct list lines, files;
	size_t files_read;
};

static int push_file(struct pending *pending, const char *path, struct error *err)
{
	if (pending->files_read++ > INCLUDES_MAX) {
		errno = ELOOP;
		return error_set(err, "the includes never end, at %s", path);
	}

	AUTO_FREE char *text = fd_read_path(AT_FDCWD, path, FILE_MAX, NULL);

	if (!text)
		return error_set(err, "cannot read %s: %s", path, strerror(errno));
	for (;;) {
		char *newline = strrchr(text, '\n');

		list_add(&pending->lines, "%s", newline ? newline + 1 : text);
		list_add(&pending->files, "%s", path);
		if (!newline)
			return 0;
		*newline = '\0';
	}
}

/* A relative pattern starts from the including file's directory. One that fits nothing is fine. */
static int push_matches(struct pending *pending, const char *file, const char *pattern,
			struct error *err)
{
	const char *slash = pattern[0] == '/' ? NULL : strrchr(file, '/');
	AUTO_FREE char *full =
		memory_format("%.*s%s", slash ? (int)(slash - file) + 1 : 0, file, pattern);
	glob_t matches;
	int result = 0;

	if (glob(full, 0, NULL, &matches) != 0)
		return 0;
	for (size_t i = matches.gl_pathc; i > 0 && result == 0; i--)
		result = push_file(pending, matches.gl_pathv[i - 1], err);
	globfree(&matches);
	return result;
}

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

static char *pop(struct list *list)
{
	char *last = list->items[--list->count];

	list->items[list->count] = NULL;
	return last;
}

static int take_line(struct plugstack *stack, struct pending *pending, struct error *err)
{
	AUTO_FREE char *line = pop(&pending->lines);
	AUTO_FREE char *file = pop(&pending->files);
	char *rest = NULL;

	*strchrnul(line, '#') = '\0';

	const char *keyword = strtok_r(line, BLANKS, &rest);
	const char *path = keyword ? strtok_r(NULL, BLANKS, &rest) : NULL;

	if (!path)
		return 0;
	if (strcasecmp(keyword, "include") == 0)
		return push_matches(pending, file, path, err);
	if (strcasecmp(keyword, "required") == 0 || strcasecmp(keyword, "optional") == 0)
		take_plugin(stack, file, path, &rest);
	return 0;
}

int plugstack_read(struct plugstack *stack, const char *path, struct error *err)
{
	struct pending pending = { 0 };
	int result = push_file(&pending, path, err);

	while (result == 0 && pending.lines.count > 0)
		result = take_line(stack, &pending, err);

	const int failure = errno;

	list_free(&pending.lines);
	list_free(&pending.files);
	errno = failure;
	return result;
}

void plugstack_free(struct plugstack *stack)
{
	free(stack->file);
	free(stack->plugin);
	free(stack->container);
	list_free(&stack->settings);
	*stack = (struct plugstack){ 0 };
}
