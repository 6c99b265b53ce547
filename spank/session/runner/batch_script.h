/* Lets the host's sbatch read a script that its caller names by a path in the container. */
#pragma once

#include "request.h"

/* Replaces the script among the request's arguments with a path that works on the host. */
void batch_script_find(struct command_request *request, uint32_t job);

/* Removes what that left on the host. Call it when sbatch has ended. */
void batch_script_forget(void);
