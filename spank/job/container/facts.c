#include "facts.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/timeouts.h"
#include "containment.h"
#include "spank/job/process/mounts.h"
#include "spank/job/process/processes.h"
#include "spank/job/process/programs.h"

enum look facts_root(pid_t pid)
{
	AUTO_CLOSE int root = process_open(pid, "root", O_PATH);
	static struct stat ours;
	struct stat its;

	if (root < 0 || (ours.st_ino == 0 && stat("/", &ours) < 0))
		return LOOK_FAILED;
	/* A FUSE root may refuse all who are outside its user namespace. The host's never does. */
	return fstat(root, &its) == 0 && its.st_dev == ours.st_dev && its.st_ino == ours.st_ino ?
		       LOOK_HOSTS :
		       LOOK_OTHER;
}

/* The last mount on /. A process under chroot() may have none. */
static struct mount root_mount(const struct mounts *mounts)
{
	for (size_t i = mounts->count; i-- > 0;)
		if (strcmp(mounts->items[i].point, "/") == 0)
			return mounts->items[i];
	return (struct mount){ .device = "", .root = "" };
}

enum look facts_root_mount(pid_t pid)
{
	AUTO_MOUNTS struct mounts its_mounts = mounts_of(pid);
	AUTO_MOUNTS struct mounts our_mounts = mounts_of(getpid());
	const struct mount its = root_mount(&its_mounts);
	const struct mount ours = root_mount(&our_mounts);

	if (!its_mounts.text || !our_mounts.text)
		return LOOK_FAILED;
	return strcmp(its.device, ours.device) == 0 && strcmp(its.root, ours.root) == 0 ?
		       LOOK_HOSTS :
		       LOOK_OTHER;
}

/* The id of the mount through which /proc/PID/LINK was reached; 0 if it cannot be told. */
static uint32_t mount_of(pid_t pid, const char *link)
{
	AUTO_CLOSE int fd = process_open(pid, link, O_PATH);

	return mounts_id_of(fd);
}

/* This compares mounts and not files, since overlays renumber files and FUSE hides them. */
static enum look program_of(pid_t pid)
{
	const uint32_t mount = mount_of(pid, "exe");
	AUTO_MOUNTS struct mounts mounts = mounts_of(pid);

	if (mount == 0 || !mounts.text)
		return LOOK_FAILED;
	for (size_t i = 0; i < mounts.count; i++)
		if (mounts.items[i].id == mount)
			return LOOK_OTHER;
	return mount == mount_of(pid, "root") ? LOOK_OTHER : LOOK_HOSTS;
}

static bool is_idle_init(const struct process *process)
{
	AUTO_PROCESSES struct processes below = processes_below(process->pid);

	return below.count == 0 && process_age_ms(process) > TASK_LAUNCH_MS &&
	       process_inner_pid(process->pid) == 1;
}

/* Looks at no more than the decision needs, since a job may have thousands of processes. */
struct process_facts facts_of(const struct process *process)
{
	struct process_facts facts = { .name = process->name, .root = facts_root(process->pid) };

	if (facts.root == LOOK_FAILED)
		facts.root_mount = facts_root_mount(process->pid);
	if (facts.root == LOOK_OTHER)
		facts.program = program_of(process->pid);
	if (facts.program == LOOK_HOSTS)
		facts.is_idle_init = is_idle_init(process);
	return facts;
}

bool facts_may_bring_container(const struct process *process, enum containment place)
{
	/* A runtime that has just ended may have left a container behind. */
	if (place == CONTAINMENT_UNKNOWN)
		return process_runs(process) || containment_is_runtime(process->name);
	return process_age_ms(process) < TASK_LAUNCH_MS && programs_is_srun(process);
}
