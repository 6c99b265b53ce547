#include "table.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/util/memory.h"
#include "common/util/text.h"

/* A longer cell pushes its own row out of line, not all of them. */
#define WIDEST 40

struct escaped {
	char text[1024 * sizeof("\\xff")];
};

/* Row 0 has the headings. Returns the cell's length in characters. */
static int escape_cell(struct escaped *cell, const struct table *table, size_t index)
{
	const char *text = index < table->width ? table->columns[index].heading :
						  table->cells->items[index - table->width];
	int count = 0;

	text_escape(cell->text, sizeof(cell->text), *text ? text : "-");
	for (const char *byte = cell->text; *byte; byte++)
		count += ((unsigned char)*byte & 0xc0U) != 0x80;
	return count;
}

static void write_table(FILE *out, const struct table *table)
{
	const size_t count = table->width + table->cells->count;
	int widths[TABLE_COLUMNS_MAX] = { 0 };
	struct escaped cell;

	for (size_t i = 0; i < count; i++) {
		const int width = escape_cell(&cell, table, i);

		if (width > widths[i % table->width] && width <= WIDEST)
			widths[i % table->width] = width;
	}
	for (size_t i = 0; i < count; i++) {
		const int spare = widths[i % table->width] - escape_cell(&cell, table, i);

		if ((i + 1) % table->width == 0)
			fprintf(out, "%s\n", cell.text);
		else
			fprintf(out, "%s%*s  ", cell.text, spare > 0 ? spare : 0, "");
	}
}

void table_write_line(FILE *out, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *text = memory_vformat(format, arguments);
	va_end(arguments);

	const size_t size = strlen(text) * strlen("\\xff") + 1;
	AUTO_FREE char *escaped = memory_resize(NULL, size, 1);

	text_escape(escaped, size, text);
	fprintf(out, "%s\n", escaped);
}

/* JSON cannot hold a byte that is not UTF-8, so each becomes U+FFFD. */
void table_write_json_string(FILE *out, const char *text)
{
	fputc('"', out);
	while (*text) {
		uint32_t character;
		const size_t length = text_decode(text, &character);

		if (length == 0)
			fputs("\\ufffd", out);
		else if (text_is_control(character))
			fprintf(out, "\\u%04x", character);
		else if (character == '"' || character == '\\')
			fprintf(out, "\\%c", *text);
		else
			fwrite(text, 1, length, out);
		text += length ? length : 1;
	}
	fputc('"', out);
}

static void write_object(FILE *out, const struct table *table, char *const *cells)
{
	for (size_t i = 0; i < table->width; i++) {
		const struct column *column = &table->columns[i];

		fprintf(out, "%s\"%s\": ", i == 0 ? "{" : ", ", column->key);
		if (!*cells[i] && column->type != COLUMN_TEXT)
			fputs("null", out);
		else if (column->type == COLUMN_NUMBER_OR_NULL)
			fputs(cells[i], out);
		else
			table_write_json_string(out, cells[i]);
	}
	fputc('}', out);
}

static void write_json(FILE *out, const struct table *table)
{
	fputc('[', out);
	for (size_t i = 0; i < table->cells->count; i += table->width) {
		fputs(i == 0 ? "\n  " : ",\n  ", out);
		write_object(out, table, table->cells->items + i);
	}
	fputs(table->cells->count ? "\n]\n" : "]\n", out);
}

void table_write(FILE *out, const struct table *table, bool as_json)
{
	if (as_json)
		write_json(out, table);
	else
		write_table(out, table);
}
