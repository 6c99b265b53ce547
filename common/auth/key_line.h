/* One key in authorized_keys format. Errors never quote the text, which may be a secret. */
#pragma once

#include <stdio.h>

#include "common/util/error.h"

/* Writes "[OPTIONS ]TYPE BASE64\n" for a line with no blanks around it, or nothing and -1. */
int key_line_write(FILE *out, const char *line, struct error *err);

/* The same for a key that comes as base64 alone. */
int key_line_write_blob(FILE *out, const char *base64, struct error *err);
