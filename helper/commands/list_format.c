#include "list_format.h"

#include <string.h>

#include "common/util/memory.h"
#include "common/util/text.h"
#include "helper/base/table.h"
#include "helper/find/choice.h"
#include "helper/find/specifier.h"

static const struct column columns[] = {
	{ "ID", "id", COLUMN_TEXT_OR_NULL },	   { "NAME", "name", COLUMN_TEXT },
	{ "STATE", "state", COLUMN_TEXT_OR_NULL }, { "REASON", "reason", COLUMN_TEXT_OR_NULL },
	{ "NODES", "nodes", COLUMN_TEXT_OR_NULL }, { "ENDPOINT", "endpoint", COLUMN_TEXT_OR_NULL },
};

static void add_row(struct list *cells, const struct listed_job *row)
{
	const struct job *job = &row->job;

	list_add(cells, "%s", job->id ? job_label(job).text : "");
	list_add(cells, "%s", job->name);
	list_add(cells, "%s", job->state);
	list_add(cells, "%s", strcmp(job->reason, "None") == 0 ? "" : job->reason);
	list_add(cells, "%s", job->nodes);
	list_add(cells, "%s", row->endpoint);
}

static bool leads_to(const char *name, const struct job *job, const struct jobs *jobs)
{
	char shown[SPECIFIER_MAX + 1];
	struct specifier specifier;
	struct job chosen;
	struct error unused;

	text_escape(shown, sizeof(shown), name);
	return strcmp(shown, name) == 0 && specifier_parse(&specifier, name, "", &unused) == 0 &&
	       choice_make(&chosen, jobs, &specifier, &unused) == STATUS_OK && chosen.id == job->id;
}

/* Writes a job's id if its name is not safe to show, or leads to another job or to several. */
static void write_names(FILE *out, const struct listed_job *rows, size_t count)
{
	AUTO_FREE struct job *all = memory_resize(NULL, count + 1, sizeof(*all));
	const struct jobs jobs = { .items = all, .count = count };

	for (size_t i = 0; i < count; i++)
		all[i] = rows[i].job;
	for (size_t i = 0; i < count; i++) {
		struct job job = all[i];

		if (job.array_id && job.array_task == JOB_NO_PART)
			text_scan_number(job.queued_tasks, &job.array_task);
		if (leads_to(job.name, &job, &jobs))
			fprintf(out, "%s\n", job.name);
		else if (job.id)
			fprintf(out, "%s\n", job_label(&job).text);
	}
}

void list_format_write(FILE *out, const struct listed_job *rows, size_t count,
		       enum list_format format)
{
	AUTO_LIST struct list cells = { 0 };
	const struct table table = { columns, COUNT_OF(columns), &cells };

	for (size_t i = 0; i < count; i++)
		add_row(&cells, &rows[i]);
	if (format == FORMAT_NAMES)
		write_names(out, rows, count);
	else
		table_write(out, &table, format == FORMAT_JSON);
}
