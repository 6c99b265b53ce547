#include "encoding.h"

#include <iconv.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "memory.h"

/* Without a BOM, the first character shows the order: our files start with ASCII. */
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

char *encoding_to_utf8(const char *bytes, size_t *length, struct error *err)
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
