#include "census.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/slurm/cluster_nodes.h"
#include "common/slurm/step.h"
#include "common/util/memory.h"
#include "common/util/text.h"

#define WORLD_MAX (1U << 22) /* the size is the job's own text, so it may be anything */

static bool scan(char **text, uint32_t *number)
{
	return *text && text_to_number(strsep(text, " "), number);
}

static bool is_first(const struct census *census, const struct counted_rank *rank)
{
	for (size_t i = 0; i < census->first_count; i++)
		if (census->firsts[i].step == rank->step &&
		    census->firsts[i].world == rank->world &&
		    census->firsts[i].is_task == rank->is_task)
			return false;
	return true;
}

void census_add(struct census *census, const char *node, uint32_t rank, const char *text)
{
	AUTO_FREE char *copy = memory_format("%s", text);
	struct counted_rank counted = { .rank = rank };
	char *rest = copy;
	uint32_t is_task;

	if (!step_parse(&counted.step, strsep(&rest, " ")) || !scan(&rest, &counted.held_port) ||
	    !scan(&rest, &counted.world) || !scan(&rest, &is_task))
		return;
	counted.is_task = is_task;
	if (is_first(census, &counted))
		*ARRAY_ADD(census->firsts, census->first_count) = counted;
	counted.node = memory_format("%s", node);
	*ARRAY_ADD(census->items, census->count) = counted;
}

/* A rank of that task's step which a launcher has numbered; or NULL. */
static const struct counted_rank *launched_beside(const struct census *census,
						  const struct counted_rank *task)
{
	for (size_t i = 0; task->is_task && i < census->first_count; i++)
		if (!census->firsts[i].is_task && census->firsts[i].step == task->step)
			return &census->firsts[i];
	return NULL;
}

void census_drop_idle_launchers(struct census *census)
{
	size_t kept = 0;

	for (size_t i = 0; i < census->count; i++) {
		const struct counted_rank *rank = &census->items[i];
		const struct counted_rank *launched = launched_beside(census, rank);

		if (launched && launched->world != RANK_NONE && launched->world != rank->world &&
		    rank->rank < launched->world)
			free(rank->node);
		else
			census->items[kept++] = *rank;
	}
	census->count = kept;
}

/* A launcher's world may span steps, and nothing but its size tells it from another. */
static bool is_in_world_of(const struct counted_rank *first, const struct counted_rank *other)
{
	return other->world == first->world && (!first->is_task || other->step == first->step);
}

static bool is_first_of_world(const struct census *census, const struct counted_rank *rank)
{
	for (const struct counted_rank *other = census->firsts; other < rank; other++)
		if (other->is_task == rank->is_task && is_in_world_of(rank, other))
			return false;
	return rank->world <= WORLD_MAX && !launched_beside(census, rank);
}

/* A task counts in its step even if it does not know the size, as when it has failed at once. */
static bool counts_in(const struct counted_rank *first, const struct counted_rank *other)
{
	return is_in_world_of(first, other) ||
	       (first->is_task && other->is_task && other->step == first->step);
}

static void list_missing(struct census *census, const struct counted_rank *first)
{
	AUTO_FREE bool *is_found = memory_resize(NULL, first->world + 1, sizeof(*is_found));

	memset(is_found, 0, first->world * sizeof(*is_found));
	for (size_t i = 0; i < census->count; i++)
		if (counts_in(first, &census->items[i]) && census->items[i].rank < first->world)
			is_found[census->items[i].rank] = true;
	for (uint32_t rank = 0; rank < first->world; rank++)
		if (!is_found[rank])
			*ARRAY_ADD(census->missing, census->missing_count) = rank;
}

struct ranks_text census_name_ranks(const uint32_t *ranks, size_t count)
{
	AUTO_FREE char *ranges = cluster_ranges(ranks, count);
	struct ranks_text name;

	snprintf(name.text, sizeof(name.text), "rank%s %.200s", count > 1 ? "s" : "", ranges);
	return name;
}

int census_find_missing(struct census *census, bool only_tasks, struct error *err)
{
	AUTO_FREE char *text = NULL;

	for (size_t i = 0; i < census->first_count; i++) {
		const struct counted_rank *first = &census->firsts[i];
		const size_t before = census->missing_count;

		if ((first->is_task || !only_tasks) && is_first_of_world(census, first))
			list_missing(census, first);

		const size_t count = census->missing_count - before;

		if (count == 0)
			continue;
		memory_append(&text, "%s%s of %u %s missing", text ? ", and " : "",
			      census_name_ranks(census->missing + before, count).text, first->world,
			      count > 1 ? "are" : "is");
		if (first->is_task)
			memory_append(&text, " from step %s", step_text(first->step).text);
	}
	if (!text)
		return 0;
	error_set(err, "%s", text);
	return error_add_remedy(
		err, "a missing rank has ended or has yet to start, so see the job's output");
}

void census_free(struct census *census)
{
	for (size_t i = 0; i < census->count; i++)
		free(census->items[i].node);
	free(census->items);
	free(census->firsts);
	free(census->missing);
}
