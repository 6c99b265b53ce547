#include "programs.h"

#include <fnmatch.h>
#include <string.h>

#include "common/slurm/command.h"
#include "common/util/error.h"

/*
 * Until it has made its container, a runtime is like any other process on the host, so only its
 * name gives it away. Its executable does not: Enroot is a bash script, runc runs from a copy in
 * memory, and Apptainer's init is the same file as its starter. A false match costs a wait or a
 * refusal. No name can put a session on the host.
 */
static const struct {
	const char *pattern;
	enum program program;
} names[] = {
	{ "apptainer", PROGRAM_RUNTIME }, { "singularity", PROGRAM_RUNTIME },
	{ "starter", PROGRAM_RUNTIME },	  { "starter-suid", PROGRAM_RUNTIME },
	{ "ch-run", PROGRAM_RUNTIME },	  { "podman", PROGRAM_RUNTIME },
	{ "crun", PROGRAM_RUNTIME },	  { "runc", PROGRAM_RUNTIME },
	{ "runc:*", PROGRAM_RUNTIME },	  { "docker", PROGRAM_RUNTIME },
	{ "enroot", PROGRAM_RUNTIME },	  { "enroot-*", PROGRAM_RUNTIME },
	{ "bwrap", PROGRAM_RUNTIME },	  { "appinit", PROGRAM_INIT },
	{ "sinit", PROGRAM_INIT },	  { "slurm_script", PROGRAM_BATCH_SCRIPT },
};

enum program programs_named(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (fnmatch(names[i].pattern, name, 0) == 0)
			return names[i].program;
	return PROGRAM_OTHER;
}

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
