/* Rows of other people's text, as a table or as JSON. */
#pragma once

#include <stdio.h>

#include "common/util/list.h"

#define TABLE_COLUMNS_MAX 8

struct column {
	const char *heading, *key;
	enum {
		COLUMN_TEXT,
		COLUMN_TEXT_OR_NULL,
		COLUMN_NUMBER_OR_NULL
	} type; /* null if it is empty */
};

struct table {
	const struct column *columns;
	size_t width;
	const struct list *cells; /* row after row */
};

/* For the caller to free; NULL if memory runs out. */
char *table_text(const struct table *table, bool as_json);

/* With its quotes. No control character is written as it is. */
void table_write_json_string(FILE *out, const char *text);
