#include "stack_groups.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/slurm/cluster_nodes.h"
#include "common/slurm/step.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/words.h"
#include "helper/base/table.h"

struct group {
	const struct stack *first;
	size_t frame_count; /* the outer frames of `first` that all the members have */
	size_t size;
	uint32_t *ranks; /* rising, and each once */
	size_t rank_count;
	struct list nodes;
};

struct groups {
	struct group *items;
	size_t count;
};

/* These wait by polling, so ranks that wait in the same call are each seen somewhere else in it. */
static const char *const polling_calls[] = { "MPI_", "PMPI_", "cudaDeviceSynchronize",
					     "cudaEventSynchronize", "cudaStreamSynchronize" };

/* Depth 0 is the outermost frame. */
static const char *frame_at(const struct stack *stack, size_t depth)
{
	return stack->frames.items[stack->frames.count - 1 - depth];
}

/* How many outer frames decide a stack's group. */
static size_t deciding_depth(const struct stack *stack)
{
	for (size_t depth = 0; depth < stack->frames.count; depth++)
		for (size_t i = 0; i < COUNT_OF(polling_calls); i++)
			if (text_after(frame_at(stack, depth), polling_calls[i]))
				return depth + 1;
	return stack->frames.count;
}

static size_t common_depth(const struct stack *one, const struct stack *other, size_t most)
{
	size_t depth = 0;

	while (depth < most && depth < other->frames.count &&
	       strcmp(frame_at(one, depth), frame_at(other, depth)) == 0)
		depth++;
	return depth;
}

static bool is_same_text(const char *one, const char *other)
{
	return strcmp(one ? one : "", other ? other : "") == 0;
}

static bool is_alike(const struct stack *one, const struct stack *other)
{
	const size_t depth = deciding_depth(one);

	return is_same_text(one->error, other->error) && is_same_text(one->state, other->state) &&
	       common_depth(one, other, depth) == depth && deciding_depth(other) == depth;
}

static bool has_rank(const struct group *group, uint32_t rank)
{
	for (size_t i = 0; i < group->rank_count; i++)
		if (group->ranks[i] == rank)
			return true;
	return false;
}

static void add_stack(struct groups *groups, const struct stack *stack)
{
	size_t index = 0;

	while (index < groups->count && !is_alike(groups->items[index].first, stack))
		index++;
	if (index == groups->count)
		*ARRAY_ADD(groups->items, groups->count) =
			(struct group){ .first = stack, .frame_count = stack->frames.count };

	struct group *group = &groups->items[index];

	group->frame_count = common_depth(group->first, stack, group->frame_count);
	group->size += stack->rank != RANK_NONE;
	if (stack->rank != RANK_NONE && !has_rank(group, stack->rank))
		*ARRAY_ADD(group->ranks, group->rank_count) = stack->rank;
	if (stack->node && !list_has(&group->nodes, stack->node))
		list_add(&group->nodes, "%s", stack->node);
}

static int compare(size_t one, size_t other)
{
	return (one > other) - (one < other);
}

static int by_rank(const void *one, const void *other)
{
	return compare(*(const uint32_t *)one, *(const uint32_t *)other);
}

static int by_name(const void *one, const void *other)
{
	return strverscmp(*(char *const *)one, *(char *const *)other);
}

static int by_size(const void *one, const void *other)
{
	const struct group *first = one;
	const struct group *second = other;

	if (first->size != second->size || first->size == 0)
		return compare(first->size, second->size);
	if (first->ranks[0] != second->ranks[0])
		return compare(first->ranks[0], second->ranks[0]);
	return first->first < second->first ? -1 : 1;
}

static struct groups make_groups(const struct stack *stacks, size_t count, bool of_children)
{
	struct groups groups = { 0 };
	const struct stack *rank = NULL;

	for (const struct stack *stack = stacks; stack < stacks + count; stack++) {
		if (!stack->is_child)
			rank = stack;
		if (stack->is_child == of_children &&
		    !(of_children && rank && is_alike(rank, stack)))
			add_stack(&groups, stack);
	}
	for (struct group *group = groups.items; group < groups.items + groups.count; group++) {
		if (group->ranks)
			qsort(group->ranks, group->rank_count, sizeof(*group->ranks), by_rank);
		if (group->nodes.items)
			qsort(group->nodes.items, group->nodes.count, sizeof(char *), by_name);
	}
	if (groups.items)
		qsort(groups.items, groups.count, sizeof(*groups.items), by_size);
	return groups;
}

static void free_groups(struct groups *groups)
{
	for (size_t i = 0; i < groups->count; i++) {
		free(groups->items[i].ranks);
		list_free(&groups->items[i].nodes);
	}
	free(groups->items);
}

/* The index of the last group that has one of the children's ranks. */
static size_t parent_of(const struct group *children, const struct groups *parents)
{
	for (size_t index = parents->count; index-- > 0;)
		for (size_t i = 0; i < children->rank_count; i++)
			if (has_rank(&parents->items[index], children->ranks[i]))
				return index;
	return 0;
}

static char *const *frames_of(const struct group *group)
{
	const struct list *frames = &group->first->frames;

	return frames->items ? frames->items + frames->count - group->frame_count : NULL;
}

/* As in "1 rank: 5 (gpu08)" or "4 children of ranks 0-3". */
static char *heading_of(const struct group *group, bool job_has_one_node)
{
	const struct stack *first = group->first;
	AUTO_FREE char *ranks = cluster_ranges(group->ranks, group->rank_count);
	AUTO_FREE char *nodes = words_join(&group->nodes, ",");
	char *heading = NULL;

	if (group->size == 0)
		memory_append(&heading, "unknown ranks");
	else if (first->is_child)
		memory_append(&heading, "%zu %s of rank%s %s", group->size,
			      group->size > 1 ? "children" : "child",
			      group->rank_count > 1 ? "s" : "", ranks);
	else
		memory_append(&heading, "%zu rank%s: %s", group->size, group->size > 1 ? "s" : "",
			      ranks);
	if (first->is_child && group->size == 1)
		memory_append(&heading, " (%s, pid %u)", nodes, first->pid);
	else if (*nodes && (group->size == 1 || first->rank == RANK_NONE ||
			    (group->nodes.count == 1 && !job_has_one_node)))
		memory_append(&heading, " (%s)", nodes);
	return heading;
}

static void write_text(FILE *out, const struct group *group, bool job_has_one_node)
{
	const struct stack *first = group->first;
	AUTO_FREE char *heading = heading_of(group, job_has_one_node);
	const char *indent = first->is_child ? "  " : "";

	table_write_line(out, "%s%s", indent, heading);
	if (first->error)
		table_write_line(out, "%s    not read: %s", indent, first->error);
	if (first->state)
		table_write_line(out, "%s    state: %s", indent, first->state);
	for (size_t i = 0; i < group->frame_count; i++)
		table_write_line(out, "%s    %s", indent, frames_of(group)[i]);
}

static void write_json_strings(FILE *out, const char *key, char *const *texts, size_t count)
{
	fprintf(out, ", \"%s\": [", key);
	for (size_t i = 0; i < count; i++) {
		fputs(i > 0 ? ", " : "", out);
		table_write_json_string(out, texts[i]);
	}
	fputc(']', out);
}

static void write_json_or_null(FILE *out, const char *key, const char *text)
{
	fprintf(out, ", \"%s\": %s", key, text ? "" : "null");
	if (text)
		table_write_json_string(out, text);
}

/* It leaves the object open. */
static void write_json(FILE *out, const struct group *group)
{
	fputs("{\"ranks\": [", out);
	for (size_t i = 0; i < group->rank_count; i++)
		fprintf(out, "%s%u", i > 0 ? ", " : "", group->ranks[i]);
	fputc(']', out);
	write_json_strings(out, "nodes", group->nodes.items, group->nodes.count);
	write_json_strings(out, "frames", frames_of(group), group->frame_count);
	write_json_or_null(out, "error", group->first->error);
	write_json_or_null(out, "state", group->first->state);
}

static void write_all_json(FILE *out, const struct groups *ranks, const struct groups *children)
{
	fputc('[', out);
	for (size_t i = 0; i < ranks->count; i++) {
		const char *before = "";

		fputs(i > 0 ? ",\n  " : "\n  ", out);
		write_json(out, &ranks->items[i]);
		fputs(", \"children\": [", out);
		for (size_t child = 0; child < children->count; child++) {
			if (parent_of(&children->items[child], ranks) != i)
				continue;
			fprintf(out, "%s\n    ", before);
			write_json(out, &children->items[child]);
			fprintf(out, ", \"count\": %zu}", children->items[child].size);
			before = ",";
		}
		fputs("]}", out);
	}
	fputs("\n]\n", out);
}

static void write_all_text(FILE *out, const struct groups *ranks, const struct groups *children)
{
	const char *node = ranks->count > 0 ? ranks->items->first->node : NULL;
	bool has_one_node = true;

	for (size_t i = 0; i < ranks->count; i++)
		has_one_node &= ranks->items[i].nodes.count <= 1 &&
				is_same_text(ranks->items[i].first->node, node);
	for (size_t i = 0; i < ranks->count; i++) {
		write_text(out, &ranks->items[i], has_one_node);
		for (size_t child = 0; child < children->count; child++)
			if (parent_of(&children->items[child], ranks) == i)
				write_text(out, &children->items[child], has_one_node);
	}
}

void stack_groups_write(FILE *out, const struct stack *stacks, size_t count, bool as_json)
{
	struct groups ranks = make_groups(stacks, count, false);
	struct groups children = make_groups(stacks, count, true);

	(as_json ? write_all_json : write_all_text)(out, &ranks, &children);
	free_groups(&ranks);
	free_groups(&children);
}
