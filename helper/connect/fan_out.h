/* Asking all the nodes of a job at once, by one step of common/proto/node.h. */
#pragma once

#include "census.h"
#include "common/util/error.h"
#include "helper/find/lookup.h"
#include "rank_output.h"

#define AUTO_FAN_OUT __attribute__((cleanup(fan_out_free)))

struct fan_out {
	const struct outcome *found; /* its places narrow what is asked */
	enum fan_out_action { FAN_OUT_PS, FAN_OUT_RANKS, FAN_OUT_EXEC, FAN_OUT_STACKS } action;
	char *const *command; /* the verb's words */
	/* `output` is NULL unless the report is of a command. False ends it all. It may be NULL. */
	bool (*take)(void *context, const struct node_report *report, struct rank_output *output);
	void *context;

	/* The results, which start out as 0. */
	struct list silent;	     /* the nodes that did not finish */
	struct census census;	     /* the ranks, and those that are missing */
	struct rank_outputs outputs; /* of the commands of exec or stacks */
};

/*
 * Passes Ctrl-C on; a second one, or any other signal to end, ends the step. It fails if a node did
 * not finish, lost lines or reported trouble, but takes what the others say. A command or stacks
 * fails too if ranks are missing, or if there are none; ps only names the missing ones.
 */
enum status fan_out_run(struct fan_out *fan_out, struct error *err);

void fan_out_free(struct fan_out *fan_out);
