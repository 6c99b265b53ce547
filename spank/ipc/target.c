#include "spank/ipc/target.h"

#include <string.h>
#include <sys/stat.h>

#include "common/util/fd.h"
#include "common/util/local.h"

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

void target_apply_limits(const struct target *target)
{
	umask(target->facts.umask);
	for (int resource = 0; resource < RLIM_NLIMITS; resource++)
		setrlimit(resource, &target->facts.limits[resource]);
}

int target_send(int fd, const struct target *target)
{
	return local_send(fd, &target->facts, sizeof(target->facts), target->fds, TARGET_FD_COUNT);
}

int target_receive(int fd, struct target *target)
{
	return local_receive(fd, &target->facts, sizeof(target->facts), target->fds,
			     TARGET_FD_COUNT);
}
