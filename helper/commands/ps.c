#include "ps.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/proto/node.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "helper/base/table.h"
#include "helper/connect/fan_out.h"

static const struct column columns[] = {
	{ "RANK", "rank", COLUMN_NUMBER_OR_NULL },
	{ "NODE", "node", COLUMN_TEXT },
	{ "STEP", "step", COLUMN_TEXT },
	{ "PID", "pid", COLUMN_NUMBER_OR_NULL },
	{ "STATE", "state", COLUMN_TEXT },
	{ "CPU%", "cpu", COLUMN_NUMBER_OR_NULL },
	{ "MEMORY", "memory", COLUMN_NUMBER_OR_NULL },
	{ "COMMAND", "command", COLUMN_TEXT },
};

struct listing {
	const struct places *places;
	struct row {
		char *node, *command;
		uint32_t rank, step, pid, cpu_permille, memory_kib;
		char state;
		size_t arrival;
	} * rows;
	size_t count;
};

static bool scan(char **text, uint32_t *number)
{
	return *text && text_to_number(strsep(text, " "), number) && *text;
}

static bool take(void *context, const struct node_report *report, struct rank_output *output)
{
	struct listing *listing = context;
	const struct places *places = listing->places;
	struct row row = { .rank = report->rank, .arrival = listing->count };
	AUTO_FREE char *text = memory_format("%s", report->text);
	char *rest = text;

	if (output || report->kind != NODE_PROCESS || !step_parse(&row.step, strsep(&rest, " ")) ||
	    !scan(&rest, &row.pid))
		return true;
	row.state = *strsep(&rest, " ");
	if (!scan(&rest, &row.cpu_permille) || !scan(&rest, &row.memory_kib) ||
	    (places->step != STEP_NONE && row.step != places->step) ||
	    (places->rank != RANK_NONE && row.rank != places->rank))
		return true;
	row.node = memory_format("%s", report->node);
	row.command = memory_format("%s", rest);
	*ARRAY_ADD(listing->rows, listing->count) = row;
	return true;
}

/* A node reports its steps and their processes oldest first. */
static int by_node(const void *one, const void *other)
{
	const struct row *first = one;
	const struct row *second = other;
	const int order = strverscmp(first->node, second->node);

	return order != 0 ? order : first->arrival < second->arrival ? -1 : 1;
}

static void add_row(struct list *cells, const struct row *row, bool as_json)
{
	if (row->rank == RANK_NONE)
		list_add(cells, "%s", "");
	else
		list_add(cells, "%u", row->rank);
	list_add(cells, "%s", row->node);
	list_add(cells, "%s", step_text(row->step).text);
	/* A held rank has no process. */
	if (row->state == NODE_STATE_HELD) {
		list_add_all(cells, (char *const[]){ "", "held", "", "", row->command, NULL });
		return;
	}
	list_add(cells, "%u", row->pid);
	list_add(cells, "%c", row->state);
	list_add(cells, "%u.%u", row->cpu_permille / 10, row->cpu_permille % 10);
	if (as_json)
		list_add(cells, "%" PRIu64, (uint64_t)row->memory_kib * 1024);
	else
		list_add(cells, "%uM", (row->memory_kib + 1023) / 1024);
	list_add(cells, "%s", row->command);
}

enum status ps_run(struct invocation *call, struct error *err)
{
	const struct outcome *found = &call->found;
	const bool as_json = call->options.given[OPTION_JSON];

	if (!invocation_find_job(call, err))
		return found->status;

	struct listing listing = { .places = &found->places,
				   .rows = memory_resize(NULL, 1, sizeof(struct row)) };
	AUTO_FAN_OUT struct fan_out fan_out = {
		.found = found, .action = FAN_OUT_PS, .take = take, .context = &listing
	};
	const enum status status = fan_out_run(&fan_out, err);
	AUTO_LIST struct list cells = { 0 };
	const struct table table = { columns, COUNT_OF(columns), &cells };

	qsort(listing.rows, listing.count, sizeof(*listing.rows), by_node);
	for (size_t i = 0; i < listing.count; i++) {
		add_row(&cells, &listing.rows[i], as_json);
		free(listing.rows[i].node);
		free(listing.rows[i].command);
	}
	free(listing.rows);
	if (status == STATUS_OK || cells.count > 0)
		table_write(call->out, &table, as_json);
	return status;
}
