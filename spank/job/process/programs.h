/* The few programs of others that devssh must recognise. Nothing else decides by a name. */
#pragma once

#include "processes.h"

enum program {
	PROGRAM_OTHER,
	PROGRAM_RUNTIME, /* it makes containers */
	PROGRAM_INIT,	 /* all that runs in an Apptainer instance which has no program */
	PROGRAM_BATCH_SCRIPT,
};

/* `name` is a process's. */
enum program programs_named(const char *name);

/* These go by the executable, so a user's script may have any name. */
bool programs_is_srun(const struct process *process);
bool programs_is_stepd(const struct process *process);
bool programs_is_mpi_daemon(const struct process *process);
