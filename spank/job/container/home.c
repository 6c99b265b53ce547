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

const char *home_path(const struct target *target, const struct list *environment)
{
	const char *home = variables_get(environment, "HOME");

	return home && *home ? home : target->facts.home;
}

struct home_facts home_look(const struct target *target)
{
	AUTO_LIST struct list environment = { 0 };

	list_read(&environment, target->fds[TARGET_ENVIRONMENT]);
	/* A FUSE root shows its files only inside its user namespace. */
	setns(target->fds[TARGET_OUTER_USER], CLONE_NEWUSER);

	AUTO_CLOSE int fd = files_open(target->fds[TARGET_ROOT], home_path(target, &environment),
				       O_PATH | O_DIRECTORY);

	return (struct home_facts){ .exists = fd >= 0,
				    .is_writable = faccessat(fd, ".", W_OK, 0) == 0,
				    .is_from_host = fd >= 0 && is_from_host(target, fd) };
}

bool home_is_unmounted(const struct target *target)
{
	struct worker worker;
	bool is_unmounted = false;

	if (!target->facts.in_container)
		return false;
	if (worker_start(&worker, "devssh-home", target->fds, TARGET_FD_COUNT) == 0) {
		is_unmounted = !home_look(target).is_from_host;
		worker_answer(&worker, &is_unmounted, sizeof(is_unmounted));
	}
	return worker_finish(&worker, &is_unmounted, sizeof(is_unmounted), clock_now() + LOOK_MS) &&
	       is_unmounted;
}
