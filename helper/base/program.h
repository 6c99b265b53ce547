/* This program, and those of Slurm's that it runs. */
#pragma once

#include "common/util/child.h"

/* The path of devssh-resolve, for the caller to free. */
char *program_path(void);

/* As child_start(), for one of Slurm's commands. `err` has a remedy. */
pid_t program_start_slurm(const struct child *child, struct error *err);
