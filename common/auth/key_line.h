/* One key in authorized_keys format. Errors never quote the text, which may be a secret. */
#pragma once

#include "common/util/error.h"
#include "common/util/list.h"

/* Adds "[OPTIONS ]TYPE BASE64\n" for a line with no blanks around it, or nothing and -1. */
int key_line_add(struct list *keys, const char *line, struct error *err);

/* The same for a key that comes as base64 alone. */
int key_line_add_blob(struct list *keys, const char *base64, struct error *err);
