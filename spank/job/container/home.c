#include "home.h"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/variables.h"
#include "common/util/worker.h"
#include "spank/job/process/files.h"

#define LOOK_MS 1000

static bool is_from_host(const struct target *target, int directory)
{
	AUTO_FREE char *on_host = files_host_path(target->facts.pid, directory);
	/* A task that is held has ended, so its mounts cannot be listed. */
	AUTO_CLOSE int own = on_host ? -1 : open(target->facts.home, O_PATH | O_CLOEXEC);

	return on_host || fd_is_same_file(own, directory);
}

static int open_home(const struct target *target, const char *home)
{
	/* A FUSE root shows its files only inside its user namespace. */
	setns(target->fds[TARGET_OUTER_USER], CLONE_NEWUSER);
	return files_open(target->fds[TARGET_ROOT], home, O_PATH | O_DIRECTORY);
}

enum home_state home_look(const struct target *target, const char *home)
{
	AUTO_CLOSE int fd = open_home(target, home);

	if (fd < 0)
		return HOME_MISSING;
	if (faccessat(fd, ".", W_OK, 0) < 0)
		return HOME_READ_ONLY;
	return is_from_host(target, fd) ? HOME_KEPT : HOME_LOST_WITH_CONTAINER;
}

static bool look_for_mount(const struct target *target)
{
	AUTO_LIST struct list environment = { 0 };

	list_read(&environment, target->fds[TARGET_ENVIRONMENT]);

	const char *home = variables_get(&environment, "HOME");
	AUTO_CLOSE int fd = open_home(target, home && *home ? home : target->facts.home);

	return fd < 0 || !is_from_host(target, fd);
}

bool home_is_unmounted(const struct target *target)
{
	struct worker worker;
	bool is_unmounted = false;

	if (!target->facts.in_container)
		return false;
	if (worker_start(&worker, "devssh-home", target->fds, TARGET_FD_COUNT) == 0) {
		is_unmounted = look_for_mount(target);
		worker_answer(&worker, &is_unmounted, sizeof(is_unmounted));
	}
	return worker_finish(&worker, &is_unmounted, sizeof(is_unmounted), clock_now() + LOOK_MS) &&
	       is_unmounted;
}
