#include "stacks.h"

#include <stdlib.h>
#include <string.h>

#include "common/slurm/cluster_nodes.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "helper/connect/rank_output.h"
#include "stack_groups.h"

struct stacks {
	struct stack *items;
	size_t count;
};

static bool take(void *outputs, const struct node_report *report)
{
	rank_output_take(outputs, report);
	return true;
}

static void add_unread(struct stacks *stacks, uint32_t rank, const char *node, const char *why)
{
	*ARRAY_ADD(stacks->items, stacks->count) =
		(struct stack){ .rank = rank, .node = node, .error = why };
}

static bool is_among(const char *node, const struct list *nodes)
{
	for (size_t i = 0; i < nodes->count; i++)
		if (strcmp(nodes->items[i], node) == 0)
			return true;
	return false;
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
				   is_among(output->node, silent) ?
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

	AUTO_FREE char *ranks = cluster_ranges(unread, count);

	error_set(err, "rank%s %.200s could not be read%s%s", count > 1 ? "s" : "", ranks,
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

	AUTO_RANK_OUTPUTS struct rank_outputs outputs = { 0 };
	AUTO_CENSUS struct census census = { 0 };
	AUTO_LIST struct list silent = { 0 };
	AUTO_FREE char *only_rank = memory_format("%u", found->places.rank);
	char *const words[] = { given[OPTION_NATIVE] ? NODE_STACKS_NATIVE : NODE_STACKS_PYTHON,
				only_rank, NULL };
	const struct fan_out fan_out = { .found = found,
					 .action = FAN_OUT_STACKS,
					 .command = words,
					 .take = take,
					 .context = &outputs,
					 .silent = &silent,
					 .census = &census };
	enum status status = fan_out_run(&fan_out, err);
	struct stacks stacks = { 0 };

	if (outputs.count == 0 && status == STATUS_OK) {
		error_set(err, "job %s has no ranks there; devssh ps shows what it runs",
			  found->label.text);
		return STATUS_FAILED;
	}
	if (outputs.count == 0)
		return status;
	add_outputs(&stacks, &outputs, &silent);
	status = judge(&stacks, status, err);
	/* The fan-out has named these in `err` already. */
	add_missing(&stacks, &census, &silent);
	stack_groups_write(call->out, stacks.items, stacks.count, given[OPTION_JSON]);
	for (size_t i = 0; i < stacks.count; i++)
		list_free(&stacks.items[i].frames);
	free(stacks.items);
	return status;
}
