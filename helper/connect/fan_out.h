/* Asking all the nodes of a job at once, by one step of common/proto/node.h. */
#pragma once

#include "census.h"
#include "common/proto/node.h"
#include "common/util/error.h"
#include "helper/find/lookup.h"

struct node_report {
	const char *node;
	enum node_line kind;
	uint32_t rank;
	const char *text; /* ends with a NUL, and may hold more */
	size_t length;
};

struct fan_out {
	const struct outcome *found; /* its places narrow what is asked */
	enum fan_out_action { FAN_OUT_PS, FAN_OUT_RANKS, FAN_OUT_EXEC, FAN_OUT_STACKS } action;
	char *const *command; /* the verb's words */
	/* Returns false to end it all early. It may be NULL. */
	bool (*take)(void *context, const struct node_report *report);
	void *context;
	struct list *silent;   /* if not NULL, it gets the nodes that did not finish */
	struct census *census; /* if not NULL, it gets the ranks, and those that are missing */
};

/*
 * Passes Ctrl-C on; a second one, or any other signal to end, ends the step. It fails if a node did
 * not finish, lost lines or reported trouble, but takes what the others say. Missing ranks
 * fail a command or stacks too; ps only names them.
 */
enum status fan_out_run(const struct fan_out *fan_out, struct error *err);

/* The same, to ask for the ranks alone. */
enum status fan_out_count_ranks(struct census *census, const struct outcome *found,
				struct error *err);
