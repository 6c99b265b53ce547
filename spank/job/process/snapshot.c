#include "snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/nsfs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "common/util/worker.h"
#include "files.h"
#include "processes.h"

#define EXEC_MS 1000

static const char *const namespace_files[] = {
	[TARGET_CGROUP] = "ns/cgroup",	 [TARGET_IPC] = "ns/ipc", [TARGET_UTS] = "ns/uts",
	[TARGET_NET] = "ns/net",	 [TARGET_PID] = "ns/pid", [TARGET_MOUNT] = "ns/mnt",
	[TARGET_INNER_USER] = "ns/user",
};

static bool is_ours(int namespace, const char *file)
{
	AUTO_CLOSE int ours = process_open(getpid(), file, O_RDONLY);

	return fd_is_same_file(namespace, ours);
}

/* Only the outermost of nested user namespaces has power over all the other namespaces. */
static void find_outer_user(int *fds)
{
	fds[TARGET_OUTER_USER] = fd_take(&fds[TARGET_INNER_USER]);
	while (fds[TARGET_OUTER_USER] >= 0) {
		AUTO_CLOSE int parent = ioctl(fds[TARGET_OUTER_USER], NS_GET_PARENT);

		if (parent < 0 || is_ours(parent, "ns/user"))
			return;
		if (fds[TARGET_INNER_USER] < 0)
			fds[TARGET_INNER_USER] = fd_take(&fds[TARGET_OUTER_USER]);
		fd_close(&fds[TARGET_OUTER_USER]);
		fds[TARGET_OUTER_USER] = fd_take(&parent);
	}
}

/* Tries all that the session will do, since AppArmor may allow unshare() and deny what follows. */
static void try_user_namespace(void *failure)
{
	*(int *)failure = target_make_user_namespace() < 0 || chroot("/") < 0 ? errno : 0;
}

/* None of a setuid runtime's namespaces can be joined. chroot() will do for its files alone. */
static void plan_own_namespace(struct target *target)
{
	const bool needs_more = target->fds[TARGET_PID] >= 0 || target->fds[TARGET_NET] >= 0;
	int failure = ETIMEDOUT;

	for (int i = TARGET_CGROUP; i <= TARGET_INNER_USER; i++)
		fd_close(&target->fds[i]);
	if (needs_more) {
		error_set(
			&target->facts.refusal,
			"the container was made by a setuid or root runtime, so it cannot be joined; start it with a user namespace (apptainer --userns) or without --pid, --net and --containall, " OR_THE_HOST);
		return;
	}
	worker_run(try_user_namespace, &failure, sizeof(failure), clock_now() + LOCAL_PEER_MS);
	if (failure)
		error_set(
			&target->facts.refusal,
			"the container was made by a setuid or root runtime, and this node does not let a session make the user namespace by which to enter it (%s); ask the admin to allow unprivileged user namespaces, " OR_THE_HOST,
			strerror(failure));
}

static bool is_ours_to_become(pid_t pid)
{
	AUTO_CLOSE int directory = process_open(pid, "", O_PATH);
	struct stat st;

	return fstat(directory, &st) < 0 || st.st_uid == getuid();
}

static int snapshot_container(struct target *target, pid_t pid)
{
	target->fds[TARGET_DIRECTORY] = process_open(pid, "cwd", O_PATH);
	for (int i = TARGET_CGROUP; i <= TARGET_INNER_USER; i++) {
		target->fds[i] = process_open(pid, namespace_files[i], O_RDONLY);
		if (target->fds[i] < 0)
			return -1;
		if (is_ours(target->fds[i], namespace_files[i]))
			fd_close(&target->fds[i]);
	}
	find_outer_user(target->fds);
	if (target->fds[TARGET_OUTER_USER] < 0)
		plan_own_namespace(target);
	else if (!is_ours_to_become(pid))
		error_set(
			&target->facts.refusal,
			"the container's program runs as another user than you; start it without --user (or with podman's --userns=keep-id), " OR_THE_HOST);
	return 0;
}

/* The host is as we see it, even if the site has given that step a mount namespace of its own. */
static void snapshot_host(struct target *target, pid_t pid)
{
	AUTO_CLOSE int mounts = process_open(pid, "ns/mnt", O_RDONLY);
	AUTO_CLOSE int directory = process_open(pid, "cwd", O_PATH);
	AUTO_FREE char *path = is_ours(mounts, "ns/mnt") ? NULL : files_inside_path(directory);

	target->fds[TARGET_DIRECTORY] = path ? open(path, O_PATH | O_CLOEXEC) : fd_take(&directory);
}

static mode_t umask_of(pid_t pid)
{
	AUTO_FREE char *status = process_read(pid, "status");
	const char *mask = process_field(status, "Umask");

	return *mask ? (mode_t)strtoul(mask, NULL, 8) : 022;
}

int snapshot_place(struct target *target, pid_t pid)
{
	struct target_facts *facts = &target->facts;

	target_close(target);
	facts->pid = pid;
	target->fds[TARGET_ROOT] = process_open(pid, "root", O_PATH);
	if (target->fds[TARGET_ROOT] < 0)
		return -1;

	AUTO_CLOSE int our_root = open("/", O_PATH | O_CLOEXEC);

	facts->in_container = !fd_is_same_file(target->fds[TARGET_ROOT], our_root);
	if (!facts->in_container)
		snapshot_host(target, pid);
	else if (snapshot_container(target, pid) < 0)
		return -1;
	for (int resource = 0; resource < RLIM_NLIMITS; resource++)
		if (prlimit(pid, resource, NULL, &facts->limits[resource]) < 0)
			return -1;
	facts->umask = umask_of(pid);
	if (sched_getaffinity(pid, sizeof(facts->cpus), &facts->cpus) < 0)
		CPU_ZERO(&facts->cpus);
	return 0;
}

void snapshot_refuse_hidden(struct target *target)
{
	error_set(
		&target->facts.refusal,
		"the task's program is setuid or unreadable, so its container cannot be seen; start it from a shell script");
}

void snapshot_name_program(struct target *target, const struct process *process)
{
	target->facts.start = process->start;
	target->facts.environment_at = process->environment_at;
	text_copy(target->facts.program, sizeof(target->facts.program), process->name);
}

bool snapshot_environment(struct list *environment, pid_t pid)
{
	AUTO_CLOSE int fd = process_open(pid, "environ", O_RDONLY);
	AUTO_FREE char *bytes = memory_resize(NULL, LIST_BYTES_MAX, 1);
	/* One read, so that an exec cannot come between two halves. */
	const ssize_t length = fd < 0 ? -1 : read(fd, bytes, LIST_BYTES_MAX);
	const char *end = bytes + (length > 0 ? length : 0);

	if (length <= 0 || end[-1] != '\0')
		return false;
	/* What setproctitle() leaves: a title, then blanks or NULs. */
	for (const char *item = bytes; item < end; item += strlen(item) + 1)
		if (!strchr(item, '=') || *item == ' ')
			return false;
	list_free(environment);
	for (const char *item = bytes; item < end; item += strlen(item) + 1)
		list_add(environment, "%s", item);
	return true;
}

/* From the start of an exec until the new program's stack is made, /proc shows no arguments. */
static bool is_in_exec(const struct process *process)
{
	AUTO_CLOSE int fd = process_open(process->pid, "cmdline", O_RDONLY);

	return read(fd, &(char){ 0 }, 1) == 0 && process_runs(process);
}

void snapshot_settled_environment(struct list *environment, const struct process *process)
{
	const int64_t deadline = clock_now() + EXEC_MS;

	if (snapshot_environment(environment, process->pid))
		return;
	while (is_in_exec(process) && clock_now() < deadline)
		clock_sleep(1);
	snapshot_environment(environment, process->pid);
}

static void add_image_environment(struct list *environment, const struct target *target)
{
	AUTO_FREE char *text =
		fd_read_path(target->fds[TARGET_ROOT], "etc/environment", LIST_BYTES_MAX, NULL);

	for (char *rest = text; rest;) {
		char *value = strsep(&rest, "\r\n");
		const char *name = strsep(&value, "=");
		const size_t length = value ? strlen(value) : 0;

		/* As Enroot and pam_env read it. */
		if (length >= 2 && strchr("\"'", *value) && value[length - 1] == *value) {
			value[length - 1] = '\0';
			value++;
		}
		if (value && *name != '#')
			variables_set(environment, name, value);
	}
}

void snapshot_keep_environment(struct target *target, struct list *environment, int job_environment)
{
	if (environment->count == 0) {
		list_read(environment, job_environment);
		if (target->facts.in_container)
			add_image_environment(environment, target);
	}
	target->fds[TARGET_ENVIRONMENT] = list_write(environment->items);
}
