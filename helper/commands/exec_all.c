#include "exec_all.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/proto/node.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/words.h"
#include "helper/connect/fan_out.h"

/* A longer line is broken, so that output with no newlines cannot use up our memory. */
#define LINE_BYTES_MAX ((size_t)1 << 20)

enum { STREAM_OUT, STREAM_ERR, STREAMS };

/* With its label. It is empty until a line begins. */
struct line {
	char *bytes;
	size_t length;
};

struct command {
	char *node;
	uint32_t number; /* on that node */
	uint32_t rank;
	struct line lines[STREAMS];
	uint32_t received; /* bytes, modulo 2^32 */
	uint32_t status;
	bool is_complete; /* it has ended, and all that it wrote has come */
};

struct results {
	struct command *commands;
	size_t count;
	const char *unwritable; /* the name of a stream of ours that has failed */
};

static struct command *command_of(struct results *results, const struct node_report *report,
				  uint32_t number)
{
	for (size_t i = 0; i < results->count; i++) {
		struct command *command = &results->commands[i];

		if (command->number == number && strcmp(command->node, report->node) == 0)
			return command;
	}
	results->commands =
		memory_resize(results->commands, results->count + 1, sizeof(*results->commands));
	results->commands[results->count] = (struct command){
		.node = memory_format("%s", report->node), .number = number, .rank = report->rank
	};
	return &results->commands[results->count++];
}

static void append(struct line *line, const char *bytes, size_t length)
{
	line->bytes = memory_resize(line->bytes, line->length + length, 1);
	memcpy(line->bytes + line->length, bytes, length);
	line->length += length;
}

/* One write for each line, which another writer to the same file cannot split. */
static void end_line(struct results *results, struct command *command, size_t stream)
{
	struct line *line = &command->lines[stream];

	if (line->length == 0)
		return;
	append(line, "\n", 1);
	if (fd_write_all(stream == STREAM_OUT ? STDOUT_FILENO : STDERR_FILENO, line->bytes,
			 line->length) < 0)
		results->unwritable = stream == STREAM_OUT ? "stdout" : "stderr";
	free(line->bytes);
	*line = (struct line){ 0 };
}

static void take_output(struct results *results, struct command *command,
			const struct node_report *report)
{
	const enum node_line kind = report->kind;
	const size_t stream =
		kind == NODE_STDOUT || kind == NODE_STDOUT_PART ? STREAM_OUT : STREAM_ERR;
	const bool ends = kind == NODE_STDOUT || kind == NODE_STDERR;
	struct line *line = &command->lines[stream];

	if (line->length == 0) {
		line->bytes = memory_format("%u: ", report->rank);
		line->length = strlen(line->bytes);
	}
	append(line, report->text, report->length);
	command->received += (uint32_t)report->length + ends;
	if (ends || line->length > LINE_BYTES_MAX)
		end_line(results, command, stream);
}

static void end_lines(struct results *results, struct command *command)
{
	for (size_t stream = 0; stream < STREAMS; stream++)
		end_line(results, command, stream);
}

static void take_status(struct results *results, struct command *command, const char *text)
{
	const char *rest = text_scan_number(text, &command->status);
	uint32_t written;

	command->is_complete = rest && *rest == ' ' && text_to_number(rest + 1, &written) &&
			       written == command->received;
	end_lines(results, command);
}

static bool take(void *context, const struct node_report *report)
{
	struct results *results = context;
	struct node_report rest = *report;
	uint32_t number;
	const char *space = text_scan_number(report->text, &number);

	if (!space || *space != ' ')
		return true;
	rest.text = space + 1;
	rest.length -= (size_t)(rest.text - report->text);

	struct command *command = command_of(results, report, number);

	if (report->kind == NODE_STATUS)
		take_status(results, command, rest.text);
	else if (report->kind != NODE_STARTED)
		take_output(results, command, &rest);
	return !results->unwritable;
}

static void add_failures(struct list *faults, const struct results *results)
{
	AUTO_FREE uint32_t *failed = memory_resize(NULL, results->count + 1, sizeof(*failed));
	size_t count = 0;
	uint32_t status = 0;
	bool statuses_differ = false;

	for (size_t i = 0; i < results->count; i++) {
		const struct command *command = &results->commands[i];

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
	AUTO_FREE uint32_t *lossy = memory_resize(NULL, results->count + 1, sizeof(*lossy));
	size_t count = 0;

	for (size_t i = 0; i < results->count; i++)
		if (!results->commands[i].is_complete)
			lossy[count++] = results->commands[i].rank;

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
	else if (results->count > 0 && faults.count > 0)
		error_set(err, "%s", all);
	else if (results->count == 0 && status == STATUS_OK)
		error_set(err, "job %s has no ranks there; devssh ps shows what it runs",
			  found->label.text);
	else
		return status;
	return STATUS_FAILED;
}

enum status exec_all(const struct outcome *found, const char *elsewhere, char *const *command,
		     struct error *err)
{
	struct results results = { 0 };
	const struct fan_out fan_out = { found, elsewhere, FAN_OUT_EXEC, command, take, &results };

	if (found->places.host || found->places.rank != RANK_NONE) {
		error_set(
			err,
			"--all runs beside every rank, so of the places it takes only a node or a step; leave out one or the other");
		return STATUS_USAGE;
	}

	enum status status = fan_out_run(&fan_out, err);

	for (size_t i = 0; i < results.count; i++) {
		end_lines(&results, &results.commands[i]);
		free(results.commands[i].node);
	}
	status = judge(&results, status, found, err);
	free(results.commands);
	return status;
}
