#include "target.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/memory.h"

_Static_assert(TARGET_FD_COUNT <= LOCAL_FDS_MAX, "a target must fit in one packet");

void target_init(struct target *target)
{
	memset(target, 0, sizeof(*target));
	for (int i = 0; i < TARGET_FD_COUNT; i++)
		target->fds[i] = -1;
}

void target_close(struct target *target)
{
	for (int i = 0; i < TARGET_FD_COUNT; i++)
		fd_close(&target->fds[i]);
}

static int write_own(const char *path, const char *text)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);

	return fd < 0 ? -1 : fd_write_all(fd, text, strlen(text));
}

int target_make_user_namespace(void)
{
	AUTO_FREE char *uids = memory_format("%u %u 1", getuid(), getuid());
	AUTO_FREE char *gids = memory_format("%u %u 1", getgid(), getgid());

	if (unshare(CLONE_NEWUSER) < 0 || write_own("/proc/self/setgroups", "deny") < 0 ||
	    write_own("/proc/self/uid_map", uids) < 0)
		return -1;
	return write_own("/proc/self/gid_map", gids);
}

int target_send(int fd, const struct target *target)
{
	return local_send(fd, &target->facts, sizeof(target->facts), target->fds, TARGET_FD_COUNT);
}

int target_offer(const struct target *target)
{
	return local_offer(&target->facts, sizeof(target->facts), target->fds, TARGET_FD_COUNT);
}

int target_receive(int fd, struct target *target)
{
	return local_receive(fd, &target->facts, sizeof(target->facts), target->fds,
			     TARGET_FD_COUNT);
}
