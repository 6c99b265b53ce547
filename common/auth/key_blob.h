/* The base64 part of a public key. Only its shape is checked; sshd judges the key itself. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct key_type {
	char name[65];
};

/* Fills in the `type` that the blob names. False if it is no key, or one that is not whole. */
bool key_blob_inspect(const char *base64, size_t length, struct key_type *type);

bool key_blob_is_certificate(const struct key_type *type);
