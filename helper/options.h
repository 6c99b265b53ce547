/* Reading a command line by the table of commands. */
#pragma once

#include "command_table.h"

/*
 * May reorder `argv`. Returns 0, or -1 with `err` filled in and the rest untouched. With --help or
 * --version, nothing else is read.
 */
int options_parse(const struct command **command, struct options *options, bool is_resolver,
		  int argc, char **argv, struct error *err);
