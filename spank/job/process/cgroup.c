#include "cgroup.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "processes.h"

char *cgroup_directory(const char *controller)
{
	AUTO_FREE char *lines = process_read(getpid(), "cgroup");

	/* Each is NUMBER:CONTROLLERS:PATH. Version 2 names no controllers, and comes last. */
	for (char *rest = lines; rest;) {
		char *path = strsep(&rest, "\n");

		strsep(&path, ":");

		const char *controllers = strsep(&path, ":");

		if (path && strstr(path, "/step_") &&
		    (!controller || !*controllers || strstr(controllers, controller)))
			return memory_format("/sys/fs/cgroup/%s%s", controllers, path);
	}
	return NULL;
}

int cgroup_open_memory_events(void)
{
	AUTO_FREE char *path = cgroup_directory("memory");
	AUTO_CLOSE int directory = path ? open(path, O_PATH | O_CLOEXEC) : -1;
	const int fd = openat(directory, "memory.events", O_RDONLY | O_CLOEXEC);

	return fd >= 0 ? fd : openat(directory, "memory.oom_control", O_RDONLY | O_CLOEXEC);
}
