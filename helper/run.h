/* The main() of devssh and of devssh-resolve. */
#pragma once

#include <stdbool.h>

/* Returns the exit status. */
int run_program(bool is_resolver, int argc, char **argv);
