/* Reading the #SBATCH lines of a batch script. */
#pragma once

#include <stdbool.h>

/* The value of its last --clusters or -M, for the caller to free; NULL if it has none. */
char *directives_clusters(const char *script);

/* Likewise for --devssh-idle, which the script may also give to an srun. */
char *directives_idle(const char *script);

/* Whether the task with --devssh-idle (the script, or else an srun's) runs in a Pyxis container. */
bool directives_idle_is_in_container(const char *script);
