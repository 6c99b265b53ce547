/* Why Slurm failed, from its stderr. srun and libslurm give no code for that, only words. */
#pragma once

#include "common/util/error.h"

/* The line of file `fd` that best names the cause; empty if there is none. It is only for show. */
struct error complaint_read(int fd);
