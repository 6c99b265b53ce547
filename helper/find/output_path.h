/* Where a batch job's output goes. The controller knows only the pattern that sbatch was given. */
#pragma once

#include "common/slurm/job.h"

/* The path, or "STDOUT and STDERR", for the caller to free; NULL unless a batch job has started. */
char *output_path_of(const struct job *job, const char *user);
