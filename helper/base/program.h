/* This program, and those of Slurm's that it runs. */
#pragma once

#include "common/util/child.h"

/* The path of devssh-resolve, for the caller to free. */
char *program_path(void);

/* For a process that holds a descriptor for each connection. */
void program_raise_file_limit(void);

/* As child_start(), but `err` has a remedy. */
pid_t program_start_slurm(const struct child *child, struct error *err);
