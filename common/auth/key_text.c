#include "key_text.h"

#include <iconv.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/words.h"
#include "key_line.h"

#define BOM "\xef\xbb\xbf"
#define EXPORT_BEGIN "---- BEGIN SSH2 PUBLIC KEY ----"
#define EXPORT_END "---- END SSH2 PUBLIC KEY ----"

/* Lines are cut out of the text in place. */
struct lines {
	char *next, *end;
	size_t number; /* of the last one taken */
};

/* Without a BOM, the first character shows the order: a key file starts with ASCII. */
static const char *utf16_order(const char *bytes, size_t length)
{
	if (length < 2)
		return NULL;
	if (memcmp(bytes, "\xfe\xff", 2) == 0 || (!bytes[0] && bytes[1]))
		return "UTF-16BE";
	if (memcmp(bytes, "\xff\xfe", 2) == 0 || (bytes[0] && !bytes[1]))
		return "UTF-16LE";
	return NULL;
}

/* Returns the text, with a NUL after its `length` bytes. */
static char *decode(const char *bytes, size_t *length, struct error *err)
{
	const char *order = utf16_order(bytes, *length);
	size_t room = 2 * *length;
	char *text = memset(memory_resize(NULL, room + 1, 1), 0, room + 1);

	if (!order)
		return memcpy(text, bytes, *length);

	iconv_t converter = iconv_open("UTF-8", order);
	const bool opened = (intptr_t)converter != -1;
	char *end = text;
	const bool converted =
		opened && iconv(converter, (char **)&bytes, length, &end, &room) != (size_t)-1;

	if (opened)
		iconv_close(converter);
	*length = (size_t)(end - text);
	if (converted)
		return text;
	free(text);
	error_set(err, "it begins like UTF-16 text, but cannot be read as that; save it as UTF-8");
	return NULL;
}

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
	while (text_after(line, BOM))
		line += strlen(BOM);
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
	AUTO_FREE char *text = decode(bytes, &length, err);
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
