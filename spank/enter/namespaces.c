#include "spank/enter/namespaces.h"

#include <errno.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/util/child.h"
#include "common/util/fd.h"
#include "spank/enter/seccomp.h"

static int join_each(const struct target *target)
{
	for (int i = TARGET_OUTER_USER; i <= TARGET_INNER_USER; i++)
		if (target->fds[i] >= 0 && setns(target->fds[i], 0) < 0)
			return -1;
	return 0;
}

/* Joining a mount namespace lands at its root, which need not be the task's. */
static int change_root(const struct target *target)
{
	if (!target->facts.in_container)
		return 0;
	return fchdir(target->fds[TARGET_ROOT]) < 0 ? -1 : chroot(".");
}

/* Joining grants every capability. sftp never execs, so it would keep what the task has not. */
static int drop_capabilities(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { { 0 } };

	return syscall(SYS_geteuid) == 0 ? 0 : (int)syscall(SYS_capset, &header, none);
}

/* Only children are born into a PID namespace, and only there does /proc/self exist. */
static int continue_in_child(void)
{
	const pid_t child = fork();

	if (child <= 0)
		return child;
	fd_close_from(0);
	_exit(child_wait(child));
}

int namespaces_join(const struct target *target, struct error *err)
{
	const bool has_user = target->fds[TARGET_OUTER_USER] >= 0;

	if (join_each(target) < 0 || change_root(target) < 0 ||
	    (has_user && (seccomp_pretend_ownership() < 0 || drop_capabilities() < 0)) ||
	    (target->fds[TARGET_PID] >= 0 && continue_in_child() < 0))
		return error_set(err, "cannot enter %s: %s", target->facts.place, strerror(errno));
	if (fchdir(target->fds[TARGET_DIRECTORY]) < 0 && chdir("/") < 0)
		return error_set(err, "cannot enter its directory: %s", strerror(errno));
	return 0;
}
