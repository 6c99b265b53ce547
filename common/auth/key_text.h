/* From a key file as people save it to text that sshd reads. No file is touched here. */
#pragma once

#include <stddef.h>

#include "common/util/error.h"

enum key_text_rule {
	KEY_TEXT_STRICT,  /* a bad line, or no key at all, is an error */
	KEY_TEXT_LENIENT, /* bad lines are left out */
};

/*
 * Takes UTF-8 or UTF-16 with any line ends, and keys in authorized_keys or RFC 4716 format.
 * Returns one "[OPTIONS ]TYPE BASE64\n" for each, for the caller to free; or NULL, with an error
 * that gives the line's number and none of its text.
 */
char *key_text_clean(const char *bytes, size_t length, enum key_text_rule rule, struct error *err);
