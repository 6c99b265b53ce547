/*
 * Which processes of a step are ranks. It makes no system call: ranks.h does the looking.
 *
 * A rank is a task. Where a task runs a launcher, whose children have numbers of their own, those
 * are the ranks instead. What a rank starts, such as a data loader, is none.
 */
#pragma once

#include "launchers.h"

/* `processes` are oldest first. Fills in a number for each, whose rank may be RANK_NONE. */
void rank_choice_make(struct rank_number *numbers, const struct rank_facts *processes,
		      size_t count);
