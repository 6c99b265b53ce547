/* Reading a file that Windows may have saved as UTF-16. */
#pragma once

#include <stddef.h>

#include "error.h"

#define ENCODING_BOM "\xef\xbb\xbf"

/*
 * Returns the text, with a NUL after its new `length`, for the caller to free; or NULL. What is not
 * UTF-16 stays as it is, and so does a BOM.
 */
char *encoding_to_utf8(const char *bytes, size_t *length, struct error *err);
