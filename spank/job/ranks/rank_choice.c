#include "rank_choice.h"

#include "common/slurm/step.h"

struct choice {
	const struct rank_facts *processes;
	size_t count;
	uint32_t *ranks;
};

static bool is_taken(const struct choice *choice, uint32_t rank)
{
	for (size_t i = 0; i < choice->count; i++)
		if (choice->ranks[i] == rank)
			return true;
	return false;
}

/* The children of one process that have a RANK. */
struct ranked_children {
	size_t count, first;
	bool are_own; /* some did not inherit theirs */
	bool differ;
};

static struct ranked_children children_of(const struct choice *choice, size_t index)
{
	const struct rank_facts *parent = &choice->processes[index];
	struct ranked_children children = { 0 };

	for (size_t i = index + 1; i < choice->count; i++) {
		const struct rank_facts *child = &choice->processes[i];

		if (child->parent != parent->pid || child->rank == RANK_NONE)
			continue;
		if (children.count++ == 0)
			children.first = i;
		children.are_own |=
			child->rank != parent->rank || child->local_rank != parent->local_rank;
		children.differ |= child->rank != choice->processes[children.first].rank;
	}
	return children;
}

static bool descends(const struct choice *choice, size_t index, size_t ancestor)
{
	for (size_t i = index; i-- > ancestor;)
		if (choice->processes[i].pid == choice->processes[index].parent)
			index = i;
	return index == ancestor;
}

static void choose_children(const struct choice *choice, size_t launcher)
{
	for (size_t i = launcher + 1; i < choice->count; i++) {
		const struct rank_facts *child = &choice->processes[i];

		if (child->parent == choice->processes[launcher].pid &&
		    !is_taken(choice, child->rank))
			choice->ranks[i] = child->rank;
	}
}

static void choose_in_task(const struct choice *choice, size_t task)
{
	size_t chosen = task;
	uint32_t rank = choice->processes[task].procid;

	for (size_t i = task; i < choice->count; i++) {
		const struct ranked_children children = children_of(choice, i);

		if (!children.are_own || !descends(choice, i, chosen))
			continue;
		if (children.differ) {
			choose_children(choice, i);
			return;
		}
		/* Several with one RANK are the workers of a program that has set it for itself. */
		chosen = children.count == 1 ? children.first : i;
		rank = choice->processes[children.first].rank;
		/* With RANK alone, it may be a launcher to which a script gave its node's. */
		if (children.count > 1 || choice->processes[chosen].local_rank != RANK_NONE)
			break;
	}
	choice->ranks[chosen] = rank;
}

static bool is_task(const struct choice *choice, size_t index)
{
	const uint32_t procid = choice->processes[index].procid;

	for (size_t i = 0; i < index; i++)
		if (choice->processes[i].procid == procid)
			return false;
	return procid != RANK_NONE;
}

void rank_choice_make(uint32_t *ranks, const struct rank_facts *processes, size_t count)
{
	const struct choice choice = { processes, count, ranks };

	for (size_t i = 0; i < count; i++)
		ranks[i] = RANK_NONE;
	for (size_t i = 0; i < count; i++)
		if (is_task(&choice, i))
			choose_in_task(&choice, i);
}
