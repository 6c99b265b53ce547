/*
 * What the user asked for: the options, and their way from a client to the node.
 *
 * Slurm carries an option in two variables, and every client that finds one takes it as typed. Left
 * alone, each inner srun and nested sbatch would ask for a server too.
 */
#pragma once

#include <slurm/spank.h>
#include <stdbool.h>

#include "common/util/list.h"

enum request_option {
	OPTION_DEVSSH,
	OPTION_KEYS,
	OPTION_IDLE,
	OPTION_HOLD,
	OPTION_PLACE,
	OPTION_COUNT
};

struct request {
	bool made;
	bool inherited;		    /* from salloc, so not by this step itself */
	char *values[OPTION_COUNT]; /* NULL if not given */
};

/* Call these from init, in this order; the second only in a client. */
void request_register(spank_t spank);
void request_disinherit(void);

/* In a client, from init: makes --devssh-keys an error. */
void request_refuse_keys(void);

/* On a node: first find what this step asks for, then read that. */
void request_collect(spank_t spank);
const struct request *request_of_step(void);

/* In a task: takes all trace of the request out of its environment. */
void request_hide(spank_t spank);

/* Adds each option that was given a value, as devsshd takes it. */
void request_add_arguments(struct list *argv);
