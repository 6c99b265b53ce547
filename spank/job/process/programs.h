/* The few programs of others that devssh must recognise. */
#pragma once

#include "processes.h"

/* These go by the executable, so a user's script may have any name. */
bool programs_is_srun(const struct process *process);
bool programs_is_stepd(const struct process *process);
bool programs_is_mpi_daemon(const struct process *process);
