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

void table_write(FILE *out, const struct table *table, bool as_json);

/* One line, escaped as by text_escape(). */
void table_write_line(FILE *out, const char *format, ...) PRINTF_LIKE(2, 3);

/* With its quotes. No control character is written as it is. */
void table_write_json_string(FILE *out, const char *text);
