#include "rank_choice.h"

#include "common/slurm/step.h"
#include "common/util/memory.h"

/* The children of one process that have a rank by one launcher. */
struct ranked_children {
	size_t count, first;
	bool are_own; /* some did not inherit their number */
	bool differ;
};

static struct rank_number number_of(const struct rank_choice *choice, size_t index,
				    enum numbered_by by)
{
	return choice->items[index].facts.numbers[by];
}

static struct ranked_children children_of(const struct rank_choice *choice, size_t parent,
					  enum numbered_by by)
{
	const struct rank_number inherited = number_of(choice, parent, by);
	struct ranked_children children = { 0 };

	for (size_t i = parent + 1; i < choice->count; i++) {
		const struct rank_number its = number_of(choice, i, by);

		if (choice->items[i].parent != parent || its.rank == RANK_NONE)
			continue;
		if (children.count++ == 0)
			children.first = i;
		children.are_own |=
			its.rank != inherited.rank || its.local_rank != inherited.local_rank;
		children.differ |= its.rank != number_of(choice, children.first, by).rank;
	}
	return children;
}

static bool descends(const struct rank_choice *choice, size_t index, size_t ancestor)
{
	while (index != NO_PARENT && index > ancestor)
		index = choice->items[index].parent;
	return index == ancestor;
}

/* Of several children with one number, the oldest is the rank, and the others are helpers. */
static bool is_numbered_child(const struct rank_choice *choice, size_t index, size_t parent,
			      enum numbered_by by)
{
	const struct rank_number its = number_of(choice, index, by);

	if (choice->items[index].parent != parent || its.rank == RANK_NONE)
		return false;
	for (size_t i = parent + 1; i < index; i++) {
		const struct rank_number other = number_of(choice, i, by);

		if (choice->items[i].parent == parent && other.rank == its.rank &&
		    (by != BY_LIGHTNING || other.local_rank == its.local_rank))
			return false;
	}
	return by != BY_LIGHTNING || its.local_rank != RANK_NONE;
}

/* Numbers `parent` and its children as Lightning does. False if they are not Lightning's. */
static bool choose_lightning(const struct rank_choice *choice, size_t parent,
			     struct rank_number outer)
{
	const uint32_t inherited = number_of(choice, parent, BY_LIGHTNING).local_rank;
	size_t first = 0;
	uint32_t highest = 0;

	for (size_t i = choice->count; --i > parent;) {
		const uint32_t local_rank = number_of(choice, i, BY_LIGHTNING).local_rank;

		if (!is_numbered_child(choice, i, parent, BY_LIGHTNING))
			continue;
		if (number_of(choice, i, BY_TORCH).rank != number_of(choice, parent, BY_TORCH).rank)
			return false;
		first = i;
		highest = local_rank > highest ? local_rank : highest;
	}
	/* A script may only be passing its own local rank on. */
	if (highest == 0 || highest == inherited || highest == outer.local_rank)
		return false;

	struct rank_number number = number_of(choice, first, BY_LIGHTNING);
	const uint32_t nodes = choice->items[first].facts.nodes;
	/* The last rank may have died, or the job may have spare nodes, so each is a lower bound. */
	const uint32_t share =
		number.world != RANK_NONE && number.rank < nodes ? number.world / nodes : 0;
	const uint32_t lowest = number.rank * (share > highest ? share : highest + 1);

	for (size_t i = first; i < choice->count; i++) {
		number.local_rank = number_of(choice, i, BY_LIGHTNING).local_rank;
		number.rank = lowest + number.local_rank;
		if (number.local_rank > 0 && is_numbered_child(choice, i, parent, BY_LIGHTNING))
			choice->items[i].chosen = number;
	}
	/* A script that starts the ranks itself starts local rank 0 too, and first. */
	choice->items[number_of(choice, first, BY_LIGHTNING).local_rank == 0 ? first : parent]
		.chosen = (struct rank_number){ lowest, 0, number.world, BY_LIGHTNING };
	return true;
}

/* NOLINTBEGIN(misc-no-recursion): each call goes down to a younger process. */
static void choose(const struct rank_choice *choice, size_t top, struct rank_number number,
		   enum numbered_by next);

/* A rank with no local rank is a script's doing. It may be a node's number, for a launcher. */
static void choose_child(const struct rank_choice *choice, size_t child, struct rank_number its,
			 struct rank_number outer)
{
	const enum numbered_by by = its.by;

	if (its.local_rank != RANK_NONE) {
		choose(choice, child, its, by + 1);
		return;
	}
	its.world = RANK_NONE;
	choose(choice, child, its.rank == outer.rank ? outer : its, by);
}

/* False if `parent` is no such launcher. */
static bool choose_children(const struct rank_choice *choice, size_t parent, enum numbered_by by,
			    struct rank_number outer)
{
	const struct ranked_children children = children_of(choice, parent, by);

	if (!children.are_own)
		return false;
	/* Several with one rank are the workers of a program that has set it for itself. */
	if (children.count > 1 && !children.differ) {
		const struct rank_number its = number_of(choice, children.first, by);

		choice->items[parent].chosen = its.rank == outer.rank ? outer : its;
		return true;
	}
	for (size_t i = children.first; i < choice->count; i++)
		if (is_numbered_child(choice, i, parent, by))
			choose_child(choice, i, number_of(choice, i, by), outer);
	return true;
}

/* Gives `top` the number, unless it runs one of the launchers from `next` on. */
static void choose(const struct rank_choice *choice, size_t top, struct rank_number number,
		   enum numbered_by next)
{
	for (size_t i = top; i < choice->count && next < BY_LIGHTNING; i++) {
		if (!descends(choice, i, top))
			continue;
		/* First, since Lightning's ranks may have inherited a RANK. */
		if (choose_lightning(choice, i, number))
			return;
		for (enum numbered_by by = next; by < BY_LIGHTNING; by++)
			if (choose_children(choice, i, by, number))
				return;
	}
	choice->items[top].chosen = number;
}
/* NOLINTEND(misc-no-recursion) */

/* Ancestors count too: Hydra gives its ranks the SLURM_PROCID of the script that ran mpiexec. */
static bool is_task(const struct rank_choice *choice, size_t index)
{
	const uint32_t task = number_of(choice, index, BY_SRUN).rank;

	for (size_t i = choice->items[index].parent; i != NO_PARENT; i = choice->items[i].parent)
		if (number_of(choice, i, BY_SRUN).rank != RANK_NONE)
			return false;
	for (size_t i = 0; i < index; i++)
		if (number_of(choice, i, BY_SRUN).rank == task)
			return false;
	return task != RANK_NONE;
}

struct rank_candidate *rank_choice_add(struct rank_choice *choice, const struct process *process,
				       struct rank_facts facts)
{
	struct rank_candidate *added = ARRAY_ADD(choice->items, choice->count);

	*added = (struct rank_candidate){
		process->pid, NO_PARENT, facts, { RANK_NONE, RANK_NONE, RANK_NONE, BY_SRUN }
	};
	for (size_t i = choice->count - 1; i-- > 0 && added->parent == NO_PARENT;)
		if (choice->items[i].pid == process->parent)
			added->parent = i;
	return added;
}

void rank_choice_make(const struct rank_choice *choice)
{
	for (size_t i = 0; i < choice->count; i++)
		if (is_task(choice, i))
			choose(choice, i, number_of(choice, i, BY_SRUN), BY_SRUN + 1);
}
