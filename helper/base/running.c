#include "running.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "common/slurm/command.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"

/* The kernel does not show the executable of another user's process. */
static bool runs(uint32_t pid, const char *command)
{
	AUTO_FREE char *link = memory_format("/proc/%u/exe", pid);
	char path[PATH_MAX] = "";

	return readlink(link, path, sizeof(path) - 1) > 0 && command_is(path, command);
}

size_t running_find(uint32_t **pids, const char *command)
{
	DIR *processes = opendir("/proc");
	size_t count = 0;
	uint32_t pid;

	if (!processes)
		return 0;
	for (const struct dirent *entry; (entry = readdir(processes));)
		if (text_to_number(entry->d_name, &pid) && runs(pid, command))
			*ARRAY_ADD(*pids, count) = pid;
	closedir(processes);
	return count;
}

int running_read_environment(struct list *environment, uint32_t pid)
{
	AUTO_FREE char *path = memory_format("/proc/%u/environ", pid);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	return list_read(environment, fd);
}
