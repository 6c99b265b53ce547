/* Grouping equal stacks, and writing the groups as text or JSON. It makes no system call. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "common/util/list.h"

/* Of one process. It owns only its frames. */
struct stack {
	uint32_t rank;	    /* RANK_NONE stands for a silent node, whose ranks are not known */
	const char *node;   /* or NULL */
	uint32_t pid;	    /* or 0 */
	bool is_child;	    /* of the last stack before it that is none */
	const char *error;  /* why it could not be read; or NULL */
	const char *state;  /* from /proc; or NULL */
	struct list frames; /* the innermost first */
};

/*
 * Each distinct stack once, the smallest group first. A child's is left out if it is the same as
 * its rank's; else it is put under the last group that has one of its ranks, and splits none.
 */
void stack_groups_write(FILE *out, const struct stack *stacks, size_t count, bool as_json);
