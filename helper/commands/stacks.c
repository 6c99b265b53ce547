#include "stacks.h"

#include <stdlib.h>
#include <string.h>

#include "common/util/memory.h"
#include "common/util/text.h"
#include "helper/connect/fan_out.h"
#include "stack_groups.h"

struct stacks {
	struct stack *items;
	size_t count;
};

static void add_unread(struct stacks *stacks, uint32_t rank, const char *node, const char *why)
{
	*ARRAY_ADD(stacks->items, stacks->count) =
		(struct stack){ .rank = rank, .node = node, .error = why };
}

/* The stacks point into `output`. */
static void add_stacks(struct stacks *stacks, const struct rank_output *output)
{
	const struct rank_stream *items = &output->streams[RANK_STDOUT];
	struct stack *stack = NULL;

	for (size_t at = 0; at < items->length; at += strlen(items->bytes + at) + 1) {
		const enum node_stack_item item = (enum node_stack_item)items->bytes[at];
		const char *text = items->bytes + at + 1;

		if (item == NODE_STACK_PROCESS) {
			stack = ARRAY_ADD(stacks->items, stacks->count);
			*stack = (struct stack){ .rank = output->rank,
						 .node = output->node,
						 .is_child = at > 0 };
			text_to_number(text, &stack->pid);
		} else if (stack && item == NODE_STACK_FRAME) {
			list_add(&stack->frames, "%s", text);
		} else if (stack && item == NODE_STACK_ERROR) {
			stack->error = text;
		} else if (stack && item == NODE_STACK_STATE) {
			stack->state = text;
		}
	}
}

/* Part of a stack could pass for a whole one, so nothing is taken from output that has a gap. */
static void add_outputs(struct stacks *stacks, const struct rank_outputs *outputs,
			const struct list *silent)
{
	for (size_t i = 0; i < outputs->count; i++) {
		const struct rank_output *output = &outputs->items[i];

		if (output->is_complete && output->status == 0)
			add_stacks(stacks, output);
		else if (output->is_complete)
			add_unread(stacks, output->rank, output->node,
				   "reading it was interrupted, or hung in /proc");
		else
			add_unread(stacks, output->rank, output->node,
				   list_has(silent, output->node) ?
					   "its node did not answer" :
					   "its stack was lost on the way");
	}
}

static bool has_node(const struct stacks *stacks, const char *node)
{
	for (size_t i = 0; i < stacks->count; i++)
		if (stacks->items[i].node && strcmp(stacks->items[i].node, node) == 0)
			return true;
	return false;
}

/* Only a node knows which ranks it has. So any missing rank may be on one that said nothing. */
static void add_missing(struct stacks *stacks, const struct census *census,
			const struct list *silent)
{
	const char *why = "no process was found for it, so it has ended or has yet to start";

	for (size_t i = 0; i < silent->count; i++) {
		if (has_node(stacks, silent->items[i]))
			continue;
		why = "its node did not answer, or it has ended";
		add_unread(stacks, RANK_NONE, silent->items[i], why);
	}
	for (size_t i = 0; i < census->missing_count; i++)
		add_unread(stacks, census->missing[i], NULL, why);
}

/* `status` and `err` are the fan-out's. A child that was not read, such as a shell, is no failure. */
static enum status judge(const struct stacks *stacks, enum status status, struct error *err)
{
	AUTO_FREE uint32_t *unread = NULL;
	size_t count = 0;

	for (const struct stack *stack = stacks->items; stack < stacks->items + stacks->count;
	     stack++)
		if (stack->error && !stack->is_child)
			*ARRAY_ADD(unread, count) = stack->rank;
	if (count == 0)
		return status;
	error_set(err, "%s could not be read%s%s", census_name_ranks(unread, count).text,
		  status == STATUS_OK ? "" : "; and ", status == STATUS_OK ? "" : err->text);
	return STATUS_FAILED;
}

enum status stacks_run(struct invocation *call, struct error *err)
{
	const struct outcome *found = &call->found;
	const char *const *given = call->options.given;

	if (!invocation_find_job(call, err))
		return found->status;
	if (found->places.host) {
		error_set(err,
			  "stacks reads ranks wherever they run; leave \"host\" out of the name");
		return STATUS_USAGE;
	}

	AUTO_FREE char *only_rank = memory_format("%u", found->places.rank);
	char *const words[] = { given[OPTION_NATIVE] ? NODE_STACKS_NATIVE : NODE_STACKS_PYTHON,
				only_rank, NULL };
	AUTO_FAN_OUT struct fan_out fan_out = { .found = found,
						.action = FAN_OUT_STACKS,
						.command = words };
	enum status status = fan_out_run(&fan_out, err);
	struct stacks stacks = { 0 };

	if (fan_out.outputs.count == 0)
		return status;
	add_outputs(&stacks, &fan_out.outputs, &fan_out.silent);
	status = judge(&stacks, status, err);
	/* The fan-out has named these in `err` already. */
	add_missing(&stacks, &fan_out.census, &fan_out.silent);
	stack_groups_write(call->out, stacks.items, stacks.count, given[OPTION_JSON]);
	for (size_t i = 0; i < stacks.count; i++)
		list_free(&stacks.items[i].frames);
	free(stacks.items);
	return status;
}
