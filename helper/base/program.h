/* This program, and those of Slurm's that it runs. */
#pragma once

#include "common/util/child.h"

/* The path of devssh-resolve, for the caller to free. */
char *program_path(void);

/* For a process that holds a descriptor for each connection. */
void program_raise_file_limit(void);

/* Names the directory of Slurm's commands, for a PATH that lacks it. */
#define SLURM_BIN_VARIABLE "DEVSSH_SLURM_BIN"

/*
 * The path of one of Slurm's commands, for the caller to free; or NULL. It is looked for by that
 * variable, then in PATH, and then where it was at the build.
 */
char *program_find_slurm(const char *name);

/* As child_start(), for such a command. `err` has a remedy. */
pid_t program_start_slurm(const struct child *child, struct error *err);
