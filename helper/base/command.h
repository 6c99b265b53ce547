/* Starting one of Slurm's commands. */
#pragma once

#include "common/util/child.h"

/* As child_start(), but `err` has a remedy. */
pid_t command_start(const struct child *child, struct error *err);
