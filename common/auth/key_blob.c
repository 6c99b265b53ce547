#include "key_blob.h"

#include <netinet/in.h>
#include <resolv.h>
#include <stdint.h>
#include <string.h>

#include "common/util/memory.h"
#include "common/util/text.h"

/* How many fields follow the name. A type that is newer than this table may have any number. */
static const struct {
	const char *prefix;
	size_t fields;
} layouts[] = {
	{ "ssh-ed25519", 1 }, { "ssh-rsa", 2 },	       { "ssh-dss", 4 },
	{ "ecdsa-sha2-", 2 }, { "sk-ssh-ed25519", 2 }, { "sk-ecdsa-sha2-", 3 },
};

bool key_blob_is_certificate(const struct key_type *type)
{
	return strstr(type->name, "-cert-");
}

/* A blob is a row of fields, each with its length before it. The first is the type's name. */
bool key_blob_inspect(const char *base64, size_t length, struct key_type *type)
{
	AUTO_FREE char *text = memory_format("%.*s", (int)length, base64);
	AUTO_FREE unsigned char *bytes = memory_resize(NULL, length, 1);
	const unsigned char *next = bytes;
	int64_t left = strpbrk(text, " \t\v\f") ? -1 : b64_pton(text, bytes, length);
	size_t fields = 0;

	for (uint32_t size; left >= (int64_t)sizeof(size); fields++) {
		memcpy(&size, next, sizeof(size));
		size = ntohl(size);
		next += sizeof(size);
		left -= (int64_t)sizeof(size) + size;
		if (left < 0 ||
		    (fields == 0 && (size >= sizeof(type->name) || memchr(next, 0, size))))
			return false;
		if (fields == 0)
			*(char *)mempcpy(type->name, next, size) = '\0';
		next += size;
	}
	if (left != 0 || fields < 2 || !text_is_word(type->name, "-@."))
		return false;
	for (size_t i = 0; i < COUNT_OF(layouts) && !key_blob_is_certificate(type); i++)
		if (text_after(type->name, layouts[i].prefix))
			return fields == 1 + layouts[i].fields;
	return true;
}
