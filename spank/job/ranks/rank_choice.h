/*
 * Which processes of a step are ranks. It makes no system call: ranks.h does the looking.
 *
 * A rank is a task. Where a task runs a launcher, whose children have numbers of their own, those
 * are the ranks instead. What a rank starts, such as a data loader, is none.
 */
#pragma once

#include "launchers.h"

#define AUTO_RANK_CHOICE AUTO_FREE
#define NO_PARENT SIZE_MAX

/* Starts out as { 0 }. */
struct rank_choice {
	struct rank_candidate {
		pid_t pid;
		size_t parent; /* an index into `items`, or NO_PARENT */
		struct rank_facts facts;
		struct rank_number chosen; /* its rank is RANK_NONE if it is none */
	} * items;
	size_t count;
};
BEGINS_WITH_ITEMS(struct rank_choice);

/* Add the oldest first. The result is valid until the next is added. */
struct rank_candidate *rank_choice_add(struct rank_choice *choice, const struct process *process,
				       struct rank_facts facts);

/* Fills in each `chosen`. */
void rank_choice_make(const struct rank_choice *choice);
