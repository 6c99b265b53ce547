#include "key_blob.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "common/util/text.h"

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/* How many fields follow the name. A type that is newer than this table may have any number. */
static const struct {
	const char *prefix;
	size_t fields;
} layouts[] = {
	{ "ssh-ed25519", 1 }, { "ssh-rsa", 2 },	       { "ssh-dss", 4 },
	{ "ecdsa-sha2-", 2 }, { "sk-ssh-ed25519", 2 }, { "sk-ecdsa-sha2-", 3 },
};

/* Positions count decoded bytes. */
struct reader {
	const char *base64;
	size_t position, size;
};

static const char *find_digit(char character)
{
	return memchr(digits, character, sizeof(digits) - 1);
}

static uint8_t take_byte(struct reader *reader)
{
	const size_t bit = 8 * reader->position++;
	const char *pair = reader->base64 + bit / 6;
	const size_t value = (size_t)(find_digit(pair[0]) - digits) << 6 |
			     (size_t)(find_digit(pair[1]) - digits);

	return (uint8_t)(value >> (4 - bit % 6));
}

/* False unless the field that it announces is all there. */
static bool take_length(struct reader *reader, size_t *length)
{
	if (reader->size - reader->position < sizeof(uint32_t))
		return false;
	*length = 0;
	for (size_t i = 0; i < sizeof(uint32_t); i++)
		*length = *length << 8 | take_byte(reader);
	return *length <= reader->size - reader->position;
}

static bool take_type(struct reader *reader, struct key_type *type)
{
	size_t length;

	if (!take_length(reader, &length) || length >= sizeof(type->name))
		return false;
	for (size_t i = 0; i < length; i++)
		type->name[i] = (char)take_byte(reader);
	type->name[length] = '\0';
	return strlen(type->name) == length && text_is_word(type->name, "-@.");
}

static bool fields_add_up(struct reader *reader, const struct key_type *type)
{
	size_t fields = 0;

	for (size_t length; reader->position < reader->size; fields++) {
		if (!take_length(reader, &length))
			return false;
		reader->position += length;
	}
	for (size_t i = 0; i < COUNT_OF(layouts); i++)
		if (text_after(type->name, layouts[i].prefix))
			return fields == layouts[i].fields;
	return fields > 0;
}

enum key_blob_shape key_blob_inspect(const char *base64, size_t length, struct key_type *type)
{
	size_t count = 0;

	while (count < length && find_digit(base64[count]))
		count++;

	struct reader reader = { base64, 0, count * 6 / 8 };
	const size_t padding = length - count;

	if (!take_type(&reader, type))
		return KEY_BLOB_NONE;
	if (strstr(type->name, "-cert-"))
		return KEY_BLOB_CERTIFICATE;
	if (length % 4 != 0 || padding > 2 || memcmp(base64 + count, "==", padding) != 0)
		return KEY_BLOB_DAMAGED;
	return fields_add_up(&reader, type) ? KEY_BLOB_WHOLE : KEY_BLOB_DAMAGED;
}
