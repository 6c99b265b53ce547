#include "helper/commands/exec_all.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/util/memory.h"
#include "common/util/text.h"
#include "helper/base/words.h"
#include "helper/connect/fan_out.h"
#include "spank/ipc/node.h"

/* A longer line is broken, so that output with no newlines cannot use up our memory. */
#define LINE_BYTES_MAX ((size_t)1 << 20)

/* The start of a line whose end has not come. */
struct begun {
	char *node;
	uint32_t rank;
	FILE *out;
	char *bytes;
	size_t length;
};

struct results {
	struct begun *begun;
	size_t begun_count;
	size_t ended;
	uint32_t *failed;
	size_t failed_count;
	uint32_t first_status; /* of those that failed */
	bool statuses_differ;
};

/* With its node, since two launchers may each have a rank of one number. */
static struct begun *find_begun(const struct results *results, const struct node_report *report,
				const FILE *out)
{
	for (size_t i = 0; i < results->begun_count; i++) {
		struct begun *begun = &results->begun[i];

		if (begun->rank == report->rank && begun->out == out &&
		    strcmp(begun->node, report->node) == 0)
			return begun;
	}
	return NULL;
}

static void end_line(struct results *results, struct begun *begun)
{
	fprintf(begun->out, "%u: ", begun->rank);
	fwrite(begun->bytes, 1, begun->length, begun->out);
	fputc('\n', begun->out);
	fflush(begun->out);
	free(begun->node);
	free(begun->bytes);
	*begun = results->begun[--results->begun_count];
}

static void take_output(struct results *results, const struct node_report *report, FILE *out,
			bool ends)
{
	struct begun *begun = find_begun(results, report, out);

	if (!begun) {
		results->begun =
			memory_resize(results->begun, results->begun_count + 1, sizeof(*begun));
		begun = &results->begun[results->begun_count++];
		*begun = (struct begun){ .node = memory_format("%s", report->node),
					 .rank = report->rank,
					 .out = out };
	}
	begun->bytes = memory_resize(begun->bytes, begun->length + report->length + 1, 1);
	memcpy(begun->bytes + begun->length, report->text, report->length);
	begun->length += report->length;
	if (ends || begun->length > LINE_BYTES_MAX)
		end_line(results, begun);
}

static void take_status(struct results *results, const struct node_report *report)
{
	uint32_t status = UINT32_MAX;

	results->ended++;
	if (text_to_number(report->text, &status) && status == 0)
		return;
	if (results->failed_count == 0)
		results->first_status = status;
	results->statuses_differ |= status != results->first_status;
	results->failed =
		memory_resize(results->failed, results->failed_count + 1, sizeof(*results->failed));
	results->failed[results->failed_count++] = report->rank;
}

static bool take(void *context, const struct node_report *report)
{
	const enum node_line kind = report->kind;

	if (kind == NODE_STDOUT || kind == NODE_STDOUT_PART)
		take_output(context, report, stdout, kind == NODE_STDOUT);
	else if (kind == NODE_STDERR || kind == NODE_STDERR_PART)
		take_output(context, report, stderr, kind == NODE_STDERR);
	else if (kind == NODE_STATUS)
		take_status(context, report);
	return !ferror(stdout);
}

static enum status judge(struct results *results, enum status status, const struct outcome *found,
			 struct error *err)
{
	AUTO_FREE char *ranks = words_ranges(results->failed, results->failed_count);
	AUTO_FREE char *how = results->statuses_differ ?
				      memory_format("%s", "") :
				      memory_format(", with status %u", results->first_status);

	if (ferror(stdout))
		error_set(err, "cannot write to stdout, so the commands were ended");
	else if (results->failed_count > 0)
		error_set(err, "the command failed on rank%s %.300s%s%s%s",
			  results->failed_count > 1 ? "s" : "", ranks, how,
			  status == STATUS_OK ? "" : "; and ",
			  status == STATUS_OK ? "" : err->text);
	else if (status == STATUS_OK && results->ended == 0)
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
	/* One write for each line, which another writer to the same file cannot split. */
	setvbuf(stderr, NULL, _IOFBF, BUFSIZ);

	enum status status = fan_out_run(&fan_out, err);

	while (results.begun_count > 0)
		end_line(&results, results.begun);
	status = judge(&results, status, found, err);
	free(results.begun);
	free(results.failed);
	return status;
}
