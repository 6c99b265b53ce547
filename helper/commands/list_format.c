#include "helper/commands/list_format.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/util/text.h"
#include "helper/find/specifier.h"

enum {
	COLUMN_ID,
	COLUMN_NAME,
	COLUMN_STATE,
	COLUMN_REASON,
	COLUMN_NODES,
	COLUMN_ENDPOINT,
	COLUMNS
};

/* A longer cell pushes its own row out of line, not all of them. */
#define WIDEST 40

struct cells {
	const char *text[COLUMNS]; /* empty for none */
};

struct escaped {
	char text[SPECIFIER_MAX * sizeof("\\xff")];
};

static const struct cells headings = { { "ID", "NAME", "STATE", "REASON", "NODES", "ENDPOINT" } };
static const struct cells keys = { { "id", "name", "state", "reason", "nodes", "endpoint" } };

/* The id is kept in `label`. */
static struct cells cells_of(const struct listed_job *row, struct job_label *label)
{
	const struct job *job = &row->job;

	*label = job_label(job);
	return (struct cells){ { label->text, job->name, job->state,
				 strcmp(job->reason, "None") == 0 ? "" : job->reason, job->nodes,
				 row->endpoint } };
}

/* Returns its length in characters. */
static int escape_cell(struct escaped *cell, const char *text)
{
	int count = 0;

	text_escape(cell->text, sizeof(cell->text), *text ? text : "-");
	for (const char *byte = cell->text; *byte; byte++)
		count += ((unsigned char)*byte & 0xc0U) != 0x80;
	return count;
}

static void widen(int widths[COLUMNS], struct cells cells)
{
	struct escaped cell;

	for (int i = 0; i < COLUMNS; i++) {
		const int width = escape_cell(&cell, cells.text[i]);

		if (width > widths[i] && width <= WIDEST)
			widths[i] = width;
	}
}

static void write_row(FILE *out, const int widths[COLUMNS], struct cells cells)
{
	struct escaped cell;

	for (int i = 0; i < COLUMNS; i++) {
		const int spare = widths[i] - escape_cell(&cell, cells.text[i]);

		if (i == COLUMNS - 1)
			fprintf(out, "%s\n", cell.text);
		else
			fprintf(out, "%s%*s  ", cell.text, spare > 0 ? spare : 0, "");
	}
}

static void write_table(FILE *out, const struct listed_job *rows, size_t count)
{
	int widths[COLUMNS] = { 0 };
	struct job_label label;

	widen(widths, headings);
	for (size_t i = 0; i < count; i++)
		widen(widths, cells_of(&rows[i], &label));
	write_row(out, widths, headings);
	for (size_t i = 0; i < count; i++)
		write_row(out, widths, cells_of(&rows[i], &label));
}

/* JSON cannot hold a byte that is not UTF-8, so each becomes U+FFFD. */
static void write_string(FILE *out, const char *text)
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

static void write_object(FILE *out, struct cells cells)
{
	for (int i = 0; i < COLUMNS; i++) {
		fprintf(out, "%s\"%s\": ", i == 0 ? "{" : ", ", keys.text[i]);
		if (*cells.text[i] || i == COLUMN_NAME)
			write_string(out, cells.text[i]);
		else
			fputs("null", out);
	}
	fputc('}', out);
}

static void write_json(FILE *out, const struct listed_job *rows, size_t count)
{
	struct job_label label;

	fputc('[', out);
	for (size_t i = 0; i < count; i++) {
		fputs(i == 0 ? "\n  " : ",\n  ", out);
		write_object(out, cells_of(&rows[i], &label));
	}
	fputs(count ? "\n]\n" : "]\n", out);
}

/* A name that is not safe to show gives way to the job's id. */
static void write_names(FILE *out, const struct listed_job *rows, size_t count)
{
	struct escaped shown;

	for (size_t i = 0; i < count; i++) {
		const struct job *job = &rows[i].job;

		escape_cell(&shown, job->name);
		if (strcmp(shown.text, job->name) == 0)
			fprintf(out, "%s\n", job->name);
		else
			fprintf(out, "%u\n", job->id);
	}
}

char *list_format_text(const struct listed_job *rows, size_t count, enum list_format format)
{
	char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	if (!out)
		return NULL;
	if (format == FORMAT_JSON)
		write_json(out, rows, count);
	else if (format == FORMAT_NAMES)
		write_names(out, rows, count);
	else
		write_table(out, rows, count);

	const bool whole = !ferror(out);

	if (fclose(out) == 0 && whole)
		return text;
	free(text);
	return NULL;
}
