#include "namespaces.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/memory.h"
#include "common/util/stand_in.h"
#include "common/util/worker.h"
#include "seccomp.h"

#define UID_MAP_MAX 16384

static int join_each(const struct target *target, bool *one_uid)
{
	/* The container's own /proc may not show us. */
	AUTO_CLOSE int self = open("/proc/self", O_PATH | O_CLOEXEC);

	for (int i = TARGET_OUTER_USER; i <= TARGET_INNER_USER; i++)
		if (target->fds[i] >= 0 && setns(target->fds[i], 0) < 0)
			return -1;

	AUTO_FREE char *map = fd_read_path(self, "uid_map", UID_MAP_MAX, NULL);
	const char *count = map ? strrchr(map, ' ') : NULL;

	/* A user namespace with no mounts of its own is from target_make_user_namespace(). */
	*one_uid = target->fds[TARGET_MOUNT] >= 0 &&
		   (!count || (strcmp(count, " 1\n") == 0 && strchr(map, '\n') > count));
	return 0;
}

/* Joining a mount namespace lands at its root, which need not be the task's. */
static int change_root(const struct target *target)
{
	return fchdir(target->fds[TARGET_ROOT]) < 0 ? -1 : chroot(".");
}

int namespaces_keep_capabilities(bool may_trace)
{
	const uint32_t kept = may_trace ? CAP_TO_MASK(CAP_SYS_PTRACE) : 0;
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { { kept, kept, kept } };

	if (syscall(SYS_geteuid) == 0)
		return 0;
	if (syscall(SYS_capset, &header, sets) < 0)
		return -1;
	return may_trace ? prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_SYS_PTRACE, 0, 0) : 0;
}

/* The container's init would adopt a session's orphans, and our ancestors could not end them. */
static _Noreturn void adopt_orphans(pid_t child, int report)
{
	int status;

	prctl(PR_SET_NAME, "devssh-reap");
	dup2(report, STDIN_FILENO);
	fd_close_from(STDOUT_FILENO);
	for (pid_t pid; (pid = waitpid(-1, &status, 0)) > 0 || errno == EINTR;)
		if (pid == child)
			local_send(STDIN_FILENO, &status, sizeof(status), NULL, 0);
	_exit(EXIT_SUCCESS);
}

/* setns() moves only our later children into a PID namespace, and /proc/self needs us in it. */
static int continue_in_child(void)
{
	struct worker reaper;
	int status = W_EXITCODE(EXIT_FAILURE, 0);

	if (worker_start(&reaper, NULL, NULL, WORKER_KEEPS_ALL) < 0)
		return -1;
	if (reaper.pid == 0) {
		prctl(PR_SET_CHILD_SUBREAPER, 1);

		const pid_t child = fork();

		if (child > 0)
			adopt_orphans(child, reaper.channel);
		fd_close(&reaper.channel);
		return child;
	}
	reaper.channel = dup2(reaper.channel, STDIN_FILENO);
	fd_close_from(STDOUT_FILENO);
	worker_finish(&reaper, &status, sizeof(status), NEVER);
	_exit(stand_in_end_like(status));
}

int namespaces_join(const struct target *target)
{
	const bool has_user = target->fds[TARGET_OUTER_USER] >= 0;
	bool one_uid = false;

	if ((has_user ? join_each(target, &one_uid) : target_make_user_namespace()) < 0 ||
	    change_root(target) < 0 || (one_uid && seccomp_pretend_ownership() < 0) ||
	    namespaces_keep_capabilities(target->facts.may_trace) < 0)
		return -1;
	return target->fds[TARGET_PID] >= 0 ? continue_in_child() : 0;
}
