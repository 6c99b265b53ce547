#include "rank_output.h"

#include <stdlib.h>
#include <string.h>

#include "common/util/memory.h"
#include "common/util/text.h"

static struct rank_output *find_or_add(struct rank_outputs *outputs,
				       const struct node_report *report, uint32_t number)
{
	for (size_t i = 0; i < outputs->count; i++) {
		struct rank_output *output = &outputs->items[i];

		if (output->number == number && strcmp(output->node, report->node) == 0)
			return output;
	}

	struct rank_output *added = ARRAY_ADD(outputs->items, outputs->count);

	*added = (struct rank_output){ .node = memory_format("%s", report->node),
				       .number = number,
				       .rank = report->rank };
	return added;
}

static void take_bytes(struct rank_output *output, enum node_line kind, const char *bytes,
		       size_t length)
{
	const bool is_stdout = kind == NODE_STDOUT || kind == NODE_STDOUT_PART;
	const bool ends_line = kind == NODE_STDOUT || kind == NODE_STDERR;
	struct rank_stream *stream = &output->streams[is_stdout ? RANK_STDOUT : RANK_STDERR];

	stream->bytes = memory_resize(stream->bytes, stream->length + length + sizeof("\n"), 1);
	memcpy(stream->bytes + stream->length, bytes, length);
	stream->length += length;
	if (ends_line)
		stream->bytes[stream->length++] = '\n';
	stream->bytes[stream->length] = '\0';
	output->received += (uint32_t)length + ends_line;
}

static void take_status(struct rank_output *output, const char *text)
{
	const char *rest = text_scan_number(text, &output->status);
	uint32_t written;

	output->is_complete = rest && *rest == ' ' && text_to_number(rest + 1, &written) &&
			      written == output->received;
}

struct rank_output *rank_output_take(struct rank_outputs *outputs, const struct node_report *report)
{
	uint32_t number;
	const char *text = text_scan_number(report->text, &number);

	if (report->kind == NODE_PROCESS || !text || *text++ != ' ')
		return NULL;

	struct rank_output *output = find_or_add(outputs, report, number);

	if (report->kind == NODE_STATUS)
		take_status(output, text);
	else if (report->kind != NODE_STARTED)
		take_bytes(output, report->kind, text,
			   report->length - (size_t)(text - report->text));
	return output;
}

void rank_output_free(struct rank_outputs *outputs)
{
	for (size_t i = 0; i < outputs->count; i++) {
		free(outputs->items[i].node);
		for (size_t stream = 0; stream < RANK_STREAMS; stream++)
			free(outputs->items[i].streams[stream].bytes);
	}
	free(outputs->items);
}
