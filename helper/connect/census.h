/* The ranks that the nodes have reported, and those that none has. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/util/error.h"

/* Starts out as { 0 }. */
struct census {
	struct counted_rank {
		char *node;
		uint32_t rank, step;
		uint32_t world;	    /* RANK_NONE if not known */
		uint32_t held_port; /* of the server that holds it; 0 if it runs */
		bool is_task;	    /* else a launcher has numbered it */
	} * items;
	size_t count;
	/* A copy of the first rank with each step, world and `is_task`. A job has few of them. */
	struct counted_rank *firsts;
	size_t first_count;
	uint32_t *missing; /* once census_find_missing() has run */
	size_t missing_count;
};

/* `text` is that of a NODE_RANK line. */
void census_add(struct census *census, const char *node, uint32_t rank, const char *text);

/* Drops each launcher that has no ranks now, if its task's number is one of its ranks'. */
void census_drop_idle_launchers(struct census *census);

/*
 * Returns -1, and names them, if a world lacks ranks. With `only_tasks` it passes over launchers'
 * worlds, which may have ranks in steps that were not asked.
 */
int census_find_missing(struct census *census, bool only_tasks, struct error *err);

struct ranks_text {
	char text[208];
};

/* As in "rank 2" or "ranks 0-3,7", cut to fit. */
struct ranks_text census_name_ranks(const uint32_t *ranks, size_t count);

void census_free(struct census *census);
