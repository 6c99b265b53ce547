#include "exec_all.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/proto/node.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/words.h"
#include "helper/connect/rank_output.h"

/* A longer line is broken, so that output with no newlines cannot use up our memory. */
#define LINE_BYTES_MAX ((size_t)1 << 20)

struct results {
	struct rank_outputs commands;
	const char *unwritable; /* the name of a stream of ours that has failed */
};

/* One write for each line, which another writer to the same file cannot split. */
static void print_line(struct results *results, uint32_t rank, struct rank_stream *line,
		       bool is_stdout)
{
	const size_t length = line->length - (line->bytes[line->length - 1] == '\n');
	AUTO_FREE char *labelled = memory_resize(NULL, sizeof("4294967295: ") + length, 1);
	char *end = mempcpy(labelled + sprintf(labelled, "%u: ", rank), line->bytes, length);

	*end++ = '\n';
	if (fd_write_all(is_stdout ? STDOUT_FILENO : STDERR_FILENO, labelled,
			 (size_t)(end - labelled)) < 0)
		results->unwritable = is_stdout ? "stdout" : "stderr";
	line->length = 0;
}

static void print_whole_lines(struct results *results, struct rank_output *command, bool has_ended)
{
	for (size_t stream = 0; stream < RANK_STREAMS; stream++) {
		struct rank_stream *line = &command->streams[stream];

		if (line->length > 0 && (has_ended || line->length > LINE_BYTES_MAX ||
					 line->bytes[line->length - 1] == '\n'))
			print_line(results, command->rank, line, stream == RANK_STDOUT);
	}
}

static bool take(void *context, const struct node_report *report)
{
	struct results *results = context;
	struct rank_output *command = rank_output_take(&results->commands, report);

	if (command)
		print_whole_lines(results, command, report->kind == NODE_STATUS);
	return !results->unwritable;
}

static void add_failures(struct list *faults, const struct results *results)
{
	AUTO_FREE uint32_t *failed =
		memory_resize(NULL, results->commands.count + 1, sizeof(*failed));
	size_t count = 0;
	uint32_t status = 0;
	bool statuses_differ = false;

	for (size_t i = 0; i < results->commands.count; i++) {
		const struct rank_output *command = &results->commands.items[i];

		if (command->status == 0)
			continue;
		statuses_differ |= count > 0 && command->status != status;
		status = command->status;
		failed[count++] = command->rank;
	}

	AUTO_FREE char *ranks = words_ranges(failed, count);
	AUTO_FREE char *how = memory_format(", with status %u", status);

	if (count > 0)
		list_add(faults, "the command failed on rank%s %.200s%s", count > 1 ? "s" : "",
			 ranks, statuses_differ ? "" : how);
}

static void add_losses(struct list *faults, const struct results *results)
{
	AUTO_FREE uint32_t *lossy =
		memory_resize(NULL, results->commands.count + 1, sizeof(*lossy));
	size_t count = 0;

	for (size_t i = 0; i < results->commands.count; i++)
		if (!results->commands.items[i].is_complete)
			lossy[count++] = results->commands.items[i].rank;

	AUTO_FREE char *ranks = words_ranges(lossy, count);

	if (count > 0)
		list_add(faults, "some output of rank%s %.200s was lost", count > 1 ? "s" : "",
			 ranks);
}

static enum status judge(const struct results *results, enum status status,
			 const struct outcome *found, struct error *err)
{
	AUTO_LIST struct list faults = { 0 };

	add_failures(&faults, results);
	if (status != STATUS_OK)
		list_add(&faults, "%.400s", err->text);
	add_losses(&faults, results);

	AUTO_FREE char *all = words_join(&faults, "; and ");

	if (results->unwritable)
		error_set(err, "cannot write to %s, so the commands were ended",
			  results->unwritable);
	else if (results->commands.count > 0 && faults.count > 0)
		error_set(err, "%s", all);
	else if (results->commands.count == 0 && status == STATUS_OK)
		error_set(err, "job %s has no ranks there; devssh ps shows what it runs",
			  found->label.text);
	else
		return status;
	return STATUS_FAILED;
}

enum status exec_all(const struct invocation *call, struct error *err)
{
	const struct outcome *found = &call->found;
	const char *directory = call->options.given[OPTION_DIRECTORY];
	AUTO_LIST struct list words = { 0 };

	if (directory)
		list_add(&words, NODE_EXEC_DIRECTORY "%s", directory);
	list_add_all(&words, call->options.command);

	struct results results = { 0 };
	const struct fan_out fan_out = { .found = found,
					 .elsewhere = invocation_elsewhere(call),
					 .action = FAN_OUT_EXEC,
					 .command = words.items,
					 .take = take,
					 .context = &results };

	if (found->places.host || found->places.rank != RANK_NONE) {
		error_set(
			err,
			"--all runs beside every rank, so of the places it takes only a node or a step; leave out one or the other");
		return STATUS_USAGE;
	}

	enum status status = fan_out_run(&fan_out, err);

	for (size_t i = 0; i < results.commands.count; i++)
		print_whole_lines(&results, &results.commands.items[i], true);
	status = judge(&results, status, found, err);
	rank_output_free(&results.commands);
	return status;
}
