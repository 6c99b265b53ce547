/* The base64 part of a public key. Only its shape is checked; sshd judges the key itself. */
#pragma once

#include <stddef.h>

enum key_blob_shape {
	KEY_BLOB_NONE, /* it does not even begin like a key */
	KEY_BLOB_DAMAGED,
	KEY_BLOB_CERTIFICATE,
	KEY_BLOB_WHOLE,
};

struct key_type {
	char name[65];
};

/* Fills in the `type` that the blob names, unless the answer is KEY_BLOB_NONE. */
enum key_blob_shape key_blob_inspect(const char *base64, size_t length, struct key_type *type);
