#include "frames.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/util/memory.h"
#include "common/util/text.h"

/* The directory is left out: it is long, and may differ from node to node. */
static void add_frame(struct list *frames, const char *function, const char *path)
{
	const char *slash = strrchr(path, '/');

	if (*path)
		list_add(frames, "%s (%s)", function, slash ? slash + 1 : path);
	else
		list_add(frames, "%s", function);
}

/* Decodes a JSON string in place, from after its first quote. py-spy uses \u only below 0x20. */
static void unescape(char *text)
{
	static const char letters[] = "bfnrt";
	static const char controls[] = "\b\f\n\r\t";
	char *out = text;

	for (; *text && *text != '"'; text++) {
		if (*text != '\\' || !text[1]) {
			*out++ = *text;
		} else if (text_after(++text, "u00") && isxdigit((unsigned char)text[3]) &&
			   isxdigit((unsigned char)text[4])) {
			const long byte = strtol((char[]){ text[3], text[4], '\0' }, NULL, 16);

			*out++ = (char)(byte ? byte : '?');
			text += strlen("00XX");
		} else {
			const char *letter = strchr(letters, *text);

			*out++ = *(letter ? &controls[letter - letters] : text);
		}
	}
	*out = '\0';
}

/* py-spy prints one member of an object to a line. Returns its value, and leaves its key in *line. */
static char *split_member(char **line)
{
	char *value = strstr(*line, "\": ");

	*line += strspn(*line, " \"");
	if (!value)
		return NULL;
	*value = '\0';
	value += strlen("\": ");
	if (*value == '"')
		unescape(++value);
	else
		value[strcspn(value, ",")] = '\0';
	return value;
}

/* Only the threading module names threads. Without it, the main thread is the last to be listed. */
void frames_from_py_spy(struct list *frames, char *output)
{
	const char *function = "";
	const char *file = "";
	bool is_main = false;

	while (output) {
		char *key = strsep(&output, "\n");
		const char *value = split_member(&key);

		if (!value)
			continue;
		if (strcmp(key, "thread_name") == 0) {
			if (is_main)
				return;
			is_main = strcmp(value, "MainThread") == 0;
			list_free(frames);
		} else if (strcmp(key, "name") == 0) {
			function = value;
		} else if (strcmp(key, "filename") == 0) {
			file = value;
		} else if (strcmp(key, "line") == 0) {
			AUTO_FREE char *place = memory_format("%s:%s", file, value);

			add_frame(frames, function, place);
		}
	}
}

/* Returns what follows "#NUMBER  [ADDRESS]", or NULL if the line begins no frame. */
static char *skip_number_and_address(char *line)
{
	if (line[0] != '#' || !isdigit((unsigned char)line[1]))
		return NULL;
	line += strcspn(line, " ");
	line += strspn(line, " ");
	return text_after(line, "0x") ? line + strcspn(line, " ") : line;
}

/* Cuts `text` at the last `separator`. Returns what followed it, or NULL if there is none. */
static char *cut_at_last(char *text, const char *separator)
{
	char *last = NULL;

	for (char *found = text; (found = strstr(found, separator)); found++)
		last = found;
	if (!last)
		return NULL;
	*last = '\0';
	return last + strlen(separator);
}

/* "#1  ADDRESS FUNCTION - LIBRARY", and then perhaps a line of "    FILE:LINE[:COLUMN]". */
void frames_from_eu_stack(struct list *frames, char *output)
{
	while (output) {
		char *function = skip_number_and_address(strsep(&output, "\n"));

		if (!function)
			continue;

		char *place = cut_at_last(function, " - ");

		if (output && *output == ' ') {
			place = strsep(&output, "\n");
			place += strspn(place, " ");

			char *line = strchr(basename(place), ':');

			if (line)
				*strchrnul(line + 1, ':') = '\0';
		}
		function += strspn(function, " ");
		add_frame(frames, *function ? function : "??", place ? place : "");
	}
}

/* "#1  [ADDRESS in ]FUNCTION (ARGUMENTS)[ at FILE:LINE| from LIBRARY]" */
void frames_from_gdb(struct list *frames, char *output)
{
	while (output) {
		char *function = skip_number_and_address(strsep(&output, "\n"));

		if (!function)
			continue;
		if (text_after(function, " in "))
			function += strlen(" in ");

		const char *place = cut_at_last(function, ") at ");

		if (!place)
			place = cut_at_last(function, ") from ");
		cut_at_last(function, " (");
		add_frame(frames, function, place ? place : "");
	}
}
