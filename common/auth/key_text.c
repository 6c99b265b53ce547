#include "key_text.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/util/encoding.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/words.h"
#include "key_line.h"

#define EXPORT_BEGIN "---- BEGIN SSH2 PUBLIC KEY ----"
#define EXPORT_END "---- END SSH2 PUBLIC KEY ----"

/* Lines are cut out of the text in place. */
struct lines {
	char *next, *end;
	size_t number; /* of the last one taken */
};

/* Returns the next line without the blanks around it, or NULL. */
static char *take_line(struct lines *lines)
{
	char *line = lines->next;
	char *end = line;

	if (line >= lines->end)
		return NULL;
	/* A NUL must not hide the rest of its line. No key or option holds a DEL either. */
	for (; end < lines->end && *end != '\r' && *end != '\n'; end++)
		if (*end == '\0')
			*end = '\x7f';
	lines->next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
	lines->number++;
	while (end > line && (end[-1] == ' ' || end[-1] == '\t'))
		end--;
	*end = '\0';
	/* A BOM may begin any line, since people join files with cat. */
	while (text_after(line, ENCODING_BOM))
		line += strlen(ENCODING_BOM);
	return line + strspn(line, " \t");
}

/* Reads on to the end of an RFC 4716 block, and gathers its base64 in `room`. */
static int add_export(struct list *keys, struct lines *lines, char *room, struct error *err)
{
	char *end = room;
	bool in_header = false;

	for (const char *line; (line = take_line(lines));) {
		const size_t length = strlen(line);

		if (strcmp(line, EXPORT_END) == 0) {
			*end = '\0';
			return key_line_add_blob(keys, room, err);
		}
		if (in_header || strchr(line, ':'))
			in_header = length > 0 && line[length - 1] == '\\';
		else
			end = (char *)memmove(end, line, length) + length;
	}
	return error_set(err, "the key is cut short; copy it again, down to its END line");
}

static int add_entry(struct list *keys, struct lines *lines, char *line, struct error *err)
{
	const bool armoured = text_after(line, "----") && strstr(line, "BEGIN");

	if (*line == '\0' || *line == '#')
		return 0;
	if (strcmp(line, EXPORT_BEGIN) == 0)
		return add_export(keys, lines, line, err);
	if (text_after(line, "PuTTY-User-Key-File-"))
		return error_set(
			err,
			"this is a private key; keep it secret, and give what PuTTYgen's \"Save public key\" writes");
	if (armoured && strstr(line, "PRIVATE KEY"))
		return error_set(
			err,
			"this is a private key; keep it secret, and give its .pub file, or what ssh-keygen -y prints");
	if (armoured && text_after(line, "-----") && strstr(line, "PUBLIC KEY"))
		return error_set(err,
				 "this key is in PEM format; convert it with ssh-keygen -i -m %s",
				 strstr(line, "RSA") ? "PEM" : "PKCS8");
	if (strchr(line, '\x7f'))
		return error_set(
			err,
			"this is not text, or not in the encoding of the rest; save the file as plain UTF-8");
	return key_line_add(keys, line, err);
}

char *key_text_clean(const char *bytes, size_t length, enum key_text_rule rule, struct error *err)
{
	AUTO_FREE char *text = encoding_to_utf8(bytes, &length, err);
	AUTO_LIST struct list keys = { 0 };

	if (!text)
		return NULL;

	struct lines lines = { text, text + length, 0 };

	for (char *line; (line = take_line(&lines));) {
		const size_t number = lines.number;

		if (add_entry(&keys, &lines, line, err) < 0 && rule == KEY_TEXT_STRICT) {
			error_add_prefix(err, "line %zu: ", number);
			return NULL;
		}
	}
	if (keys.count > 0 || rule != KEY_TEXT_STRICT)
		return words_join(&keys, "");
	error_set(err, "it holds no key; add the line from a .pub file");
	return NULL;
}
