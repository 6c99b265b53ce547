#include "helper/commands/list_format.h"

#include <string.h>

#include "common/util/text.h"
#include "helper/base/table.h"
#include "helper/base/words.h"
#include "helper/find/specifier.h"

static const struct column columns[] = {
	{ "ID", "id", COLUMN_TEXT },
	{ "NAME", "name", COLUMN_TEXT },
	{ "STATE", "state", COLUMN_TEXT_OR_NULL },
	{ "REASON", "reason", COLUMN_TEXT_OR_NULL },
	{ "NODES", "nodes", COLUMN_TEXT_OR_NULL },
	{ "ENDPOINT", "endpoint", COLUMN_TEXT_OR_NULL },
};

static void add_row(struct list *cells, const struct listed_job *row)
{
	const struct job *job = &row->job;

	list_add(cells, "%s", job_label(job).text);
	list_add(cells, "%s", job->name);
	list_add(cells, "%s", job->state);
	list_add(cells, "%s", strcmp(job->reason, "None") == 0 ? "" : job->reason);
	list_add(cells, "%s", job->nodes);
	list_add(cells, "%s", row->endpoint);
}

/* A name that is not safe to show gives way to the job's id. */
static void add_name(struct list *names, const struct job *job)
{
	char shown[SPECIFIER_MAX + 1];

	text_escape(shown, sizeof(shown), job->name);
	if (*shown && strcmp(shown, job->name) == 0)
		list_add(names, "%s\n", job->name);
	else
		list_add(names, "%u\n", job->id);
}

char *list_format_text(const struct listed_job *rows, size_t count, enum list_format format)
{
	AUTO_LIST struct list cells = { 0 };
	const struct table table = { columns, COUNT_OF(columns), &cells };

	for (size_t i = 0; i < count; i++) {
		if (format == FORMAT_NAMES)
			add_name(&cells, &rows[i].job);
		else
			add_row(&cells, &rows[i]);
	}
	return format == FORMAT_NAMES ? words_join(&cells, "") :
					table_text(&table, format == FORMAT_JSON);
}
