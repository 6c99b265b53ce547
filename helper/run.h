/* All of devssh and devssh-resolve but their command lines. */
#pragma once

#include "common/util/error.h"
#include "options.h"

struct program {
	const char *name, *help;
	int (*parse)(struct options *options, int argc, char **argv, struct error *err);
};

/* Returns the exit status. */
int run_program(const struct program *program, int argc, char **argv);
