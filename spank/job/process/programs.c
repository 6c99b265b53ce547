#include "programs.h"

#include "common/slurm/command.h"

/* /proc hides the executable of root's processes, and of a task that has just left root. */
static bool runs_file(const struct process *process, const char *file)
{
	const struct process_link executable = process_link(process->pid, "exe");

	return command_is(*executable.text ? executable.text : process->name, file);
}

bool programs_is_srun(const struct process *process)
{
	return runs_file(process, "srun");
}

bool programs_is_stepd(const struct process *process)
{
	return runs_file(process, "slurmstepd");
}

/* mpirun starts one on every node of the job, even where it has no rank. */
bool programs_is_mpi_daemon(const struct process *process)
{
	return runs_file(process, "orted") || runs_file(process, "prted") ||
	       runs_file(process, "hydra_pmi_proxy");
}
