/* A batch script's variables, rebuilt from the controller's record of its job. */
#pragma once

#include <stdint.h>

#include "common/util/error.h"
#include "common/util/list.h"

/*
 * Adds, as NAME=VALUE, those of the batch script's variables that a step writes over. `of_step` is
 * the environment of one.
 */
int script_variables_load(struct list *variables, uint32_t job, const struct list *of_step,
			  struct error *err);
