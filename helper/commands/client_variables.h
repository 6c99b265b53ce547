/* What a session's sbatch or srun must change in its environment: common/variables/job_variables.h.
 */
#pragma once

#include "common/util/error.h"

/* Prints the changes to our own. It asks the controller only if the script's srun is not here. */
int client_variables_print(const char *purpose, struct error *err);
