#include "facts.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "containment.h"
#include "spank/job/process/files.h"
#include "spank/job/process/processes.h"

#define NEW_MS 1000
#define SRUN_LAUNCH_MS 2000 /* how long an srun may take before its step shows on the node */
#define SCRIPT_START_MS 500 /* and a batch script, before it has run its first command */

enum look facts_root(pid_t pid)
{
	AUTO_CLOSE int root = process_open(pid, "root", O_PATH);
	static struct stat ours;
	struct stat its;

	if (root < 0 || (ours.st_ino == 0 && stat("/", &ours) < 0))
		return LOOK_FAILED;
	/* A FUSE root may refuse all who are outside its user namespace. Ours does not. */
	return fstat(root, &its) == 0 && its.st_dev == ours.st_dev && its.st_ino == ours.st_ino ?
		       LOOK_HOSTS :
		       LOOK_OTHER;
}

/* Returns "DEVICE DIRECTORY" of the last mount on /, which is empty if there is none; or NULL. */
static char *root_mount(pid_t pid)
{
	AUTO_FREE char *table = process_read(pid, "mountinfo");
	const char *device = "";
	const char *directory = "";

	for (char *rest = table; rest;) {
		char *line = strsep(&rest, "\n");
		const char *fields[5];

		for (size_t i = 0; i < COUNT_OF(fields); i++)
			fields[i] = strsep(&line, " ");
		if (fields[4] && strcmp(fields[4], "/") == 0) {
			device = fields[2];
			directory = fields[3];
		}
	}
	return table ? memory_format("%s %s", device, directory) : NULL;
}

enum look facts_root_mount(pid_t pid)
{
	AUTO_FREE char *its = root_mount(pid);
	AUTO_FREE char *ours = root_mount(getpid());

	if (!its || !ours)
		return LOOK_FAILED;
	return strcmp(its, ours) == 0 ? LOOK_HOSTS : LOOK_OTHER;
}

/* The id of the mount through which /proc/PID/LINK was reached; 0 if it cannot be told. */
static uint32_t mount_of(pid_t pid, const char *link)
{
	AUTO_CLOSE int fd = process_open(pid, link, O_PATH);

	return files_mount_id(fd);
}

/* By mounts and not by files, which overlays renumber and FUSE hides. */
static enum look program_of(pid_t pid)
{
	const uint32_t mount = mount_of(pid, "exe");
	AUTO_FREE char *table = process_read(pid, "mountinfo");

	if (mount == 0 || !table)
		return LOOK_FAILED;

	AUTO_FREE char *lines = memory_format("\n%s", table);
	AUTO_FREE char *its_line = memory_format("\n%u ", mount);

	return strstr(lines, its_line) || mount == mount_of(pid, "root") ? LOOK_OTHER : LOOK_HOSTS;
}

static bool is_idle(const struct process *process)
{
	AUTO_PROCESSES struct processes below = processes_below(process->pid);

	return below.count == 0 && process_age_ms(process) > NEW_MS;
}

/* No more than the decision needs, since a job may have thousands of processes. */
struct process_facts facts_of(const struct process *process)
{
	struct process_facts facts = { .name = process->name, .root = facts_root(process->pid) };

	if (facts.root == LOOK_FAILED)
		facts.root_mount = facts_root_mount(process->pid);
	if (facts.root == LOOK_OTHER)
		facts.program = program_of(process->pid);
	if (facts.program == LOOK_HOSTS)
		facts.is_idle = is_idle(process);
	return facts;
}

bool facts_is_srun(const struct process *process)
{
	return strcmp(process->name, "srun") == 0;
}

bool facts_may_start_a_step(const struct process *process)
{
	if (strcmp(process->name, "slurm_script") == 0)
		return process_age_ms(process) < SCRIPT_START_MS;
	return facts_is_srun(process) && process_age_ms(process) < SRUN_LAUNCH_MS;
}
