#include "exec_all.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/proto/node.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/words.h"
#include "helper/connect/fan_out.h"

/* A longer line is broken, so that output with no newlines cannot use up our memory. */
#define LINE_BYTES_MAX ((size_t)1 << 20)

/*
 * One write for each line, which another writer to the same file cannot split. `unwritable` gets
 * the name of a stream of ours that fails.
 */
static void print_line(const char **unwritable, uint32_t rank, struct rank_stream *line,
		       bool is_stdout)
{
	const size_t length = line->length - (line->bytes[line->length - 1] == '\n');
	AUTO_FREE char *labelled = memory_resize(NULL, sizeof("4294967295: ") + length, 1);
	char *end = mempcpy(labelled + sprintf(labelled, "%u: ", rank), line->bytes, length);

	*end++ = '\n';
	if (fd_write_all(is_stdout ? STDOUT_FILENO : STDERR_FILENO, labelled,
			 (size_t)(end - labelled)) < 0)
		*unwritable = is_stdout ? "stdout" : "stderr";
	line->length = 0;
}

static void print_whole_lines(const char **unwritable, struct rank_output *command, bool has_ended)
{
	for (size_t stream = 0; stream < RANK_STREAMS; stream++) {
		struct rank_stream *line = &command->streams[stream];

		if (line->length > 0 && (has_ended || line->length > LINE_BYTES_MAX ||
					 line->bytes[line->length - 1] == '\n'))
			print_line(unwritable, command->rank, line, stream == RANK_STDOUT);
	}
}

static bool take(void *context, const struct node_report *report, struct rank_output *command)
{
	const char **unwritable = context;

	if (command)
		print_whole_lines(unwritable, command, report->kind == NODE_STATUS);
	return !*unwritable;
}

/* Returns -1 if anything went wrong. `trouble` is that of the step as a whole, or NULL. */
static int name_faults(const struct rank_outputs *commands, const char *trouble, struct error *err)
{
	AUTO_LIST struct list faults = { 0 };
	AUTO_FREE uint32_t *failed = NULL;
	AUTO_FREE uint32_t *lossy = NULL;
	size_t failures = 0;
	size_t losses = 0;
	uint32_t status = 0;
	bool statuses_differ = false;

	for (size_t i = 0; i < commands->count; i++) {
		const struct rank_output *command = &commands->items[i];

		if (!command->is_complete)
			*ARRAY_ADD(lossy, losses) = command->rank;
		if (command->status == 0)
			continue;
		statuses_differ |= failures > 0 && command->status != status;
		status = command->status;
		*ARRAY_ADD(failed, failures) = command->rank;
	}

	AUTO_FREE char *how = memory_format(", with status %u", status);

	if (failures > 0)
		list_add(&faults, "the command failed on %s%s",
			 census_name_ranks(failed, failures).text, statuses_differ ? "" : how);
	if (trouble)
		list_add(&faults, "%.400s", trouble);
	if (losses > 0)
		list_add(&faults, "some output of %s was lost",
			 census_name_ranks(lossy, losses).text);

	AUTO_FREE char *all = words_join(&faults, "; and ");

	return faults.count > 0 ? error_set(err, "%s", all) : 0;
}

static enum status find_ranks(struct invocation *call, struct error *err)
{
	struct submit_request *submission = &call->submission;
	const bool may_submit = places_suit_all_ranks(
		submission->is_saved ? &submission->saved_job.places : &call->options.job.places);

	/* It is too soon to refuse: the whole of JOB may be the name of a job that runs. */
	if (!may_submit) {
		script_file_free(&submission->script);
		*submission = (struct submit_request){ 0 };
	}

	const bool runs = invocation_find_place(call, err);

	if (runs && places_suit_all_ranks(&call->found.places))
		return STATUS_OK;
	if (!runs && may_submit)
		return call->found.status;
	error_set(
		err,
		"--all runs beside every rank, so of the places it takes only a node or a step; leave out one or the other");
	return STATUS_USAGE;
}

enum status exec_all(struct invocation *call, struct error *err)
{
	const char *directory = call->options.given[OPTION_DIRECTORY];
	AUTO_LIST struct list words = { 0 };
	enum status status = find_ranks(call, err);

	if (status != STATUS_OK)
		return status;
	if (directory)
		list_add(&words, NODE_EXEC_DIRECTORY "%s", directory);
	list_add_all(&words, call->options.command);

	const char *unwritable = NULL;
	AUTO_FAN_OUT struct fan_out fan_out = { .found = &call->found,
						.action = FAN_OUT_EXEC,
						.command = words.items,
						.take = take,
						.context = &unwritable };
	const struct rank_outputs *commands = &fan_out.outputs;

	status = fan_out_run(&fan_out, err);
	for (size_t i = 0; i < commands->count; i++)
		print_whole_lines(&unwritable, &commands->items[i], true);
	if (unwritable)
		error_set(err, "cannot write to %s, so the commands were ended", unwritable);
	else if (commands->count == 0 ||
		 name_faults(commands, status == STATUS_OK ? NULL : err->text, err) == 0)
		return status;
	return STATUS_FAILED;
}
