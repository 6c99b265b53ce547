/* Finding Slurm's commands, which a login with no terminal may not have in its PATH. */
#pragma once

#include <stdbool.h>

#define SLURM_BIN_VARIABLE "DEVSSH_SLURM_BIN"

/* Looks in that variable, in PATH, and where the build found Slurm. Returns a path to free, or
 * NULL. */
char *command_find(const char *name);

/* Whether an executable, as /proc/PID/exe gives it, is Slurm's program of that name. */
bool command_is(const char *executable, const char *name);
