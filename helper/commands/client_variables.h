/* What a session's sbatch or srun must change in its environment. See job_variables.h. */
#pragma once

#include "invocation.h"

/* Prints the changes to our own. It asks the controller only if the script's srun is not here. */
enum status client_variables_run(struct invocation *call, struct error *err);
