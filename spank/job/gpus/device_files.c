#include "device_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "spank/job/process/processes.h"

#define PREFIX "/dev/nvidia"
#define BUSES "proc/driver/nvidia/gpus"
#define INFORMATION_MAX 4096

static bool is_under(int root, uint32_t number)
{
	AUTO_FREE char *path = memory_format("." PREFIX "%u", number);
	struct stat st;

	return fstatat(root, path, &st, AT_SYMLINK_NOFOLLOW) == 0;
}

/* The driver has a directory for each GPU, whose name is its address on the bus. */
static void list_by_bus(struct device_files *files, int root)
{
	struct dirent **entries = NULL;
	const int count = scandirat(root, BUSES, &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		AUTO_FREE char *path = memory_format(BUSES "/%s/information", entries[i]->d_name);
		AUTO_FREE char *text = fd_read_path(root, path, INFORMATION_MAX, NULL);
		const char *minor = process_field(text, "Device Minor");

		if (*minor && files->count < GPUS_MAX)
			files->numbers[files->count++] = (uint32_t)strtoul(minor, NULL, 10);
		free(entries[i]);
	}
	free(entries);
}

struct device_files device_files_list(int root, bool by_bus)
{
	struct device_files files = { 0 };

	if (by_bus)
		list_by_bus(&files, root);
	if (files.count > 0)
		return files;
	for (uint32_t number = 0; number < GPUS_MAX; number++)
		if (is_under(root, number))
			files.numbers[files.count++] = number;
	return files;
}

uint64_t device_files_allowed(const struct device_files *files)
{
	uint64_t allowed = 0;

	for (unsigned int i = 0; i < files->count; i++) {
		AUTO_FREE char *path = memory_format(PREFIX "%u", files->numbers[i]);

		if (access(path, R_OK | W_OK) == 0)
			allowed |= (uint64_t)1 << i;
	}
	return allowed;
}

/* This reads only the links, since a look at an open file may wait for its file server. */
static uint64_t open_in(const struct device_files *files, pid_t pid)
{
	AUTO_LIST struct list fds = { 0 };
	uint64_t found = 0;

	process_list_directory(&fds, pid, "fd");
	for (size_t fd = 0; fd < fds.count; fd++) {
		const struct process_link link = process_link(pid, fds.items[fd]);
		const char *digits = text_after(link.text, PREFIX);
		uint32_t number;

		if (!digits || !text_to_number(digits, &number))
			continue;
		for (unsigned int i = 0; i < files->count; i++)
			if (files->numbers[i] == number)
				found |= (uint64_t)1 << i;
	}
	return found;
}

uint64_t device_files_open_in(const struct device_files *files, pid_t pid)
{
	AUTO_PROCESSES struct processes below = processes_below(pid);
	uint64_t found = open_in(files, pid);

	for (size_t i = 0; i < below.count; i++)
		found |= open_in(files, below.items[i].pid);
	return found;
}

uint64_t device_files_missing(const struct device_files *files, int root)
{
	uint64_t missing = 0;

	for (unsigned int i = 0; i < files->count; i++)
		if (!is_under(root, files->numbers[i]))
			missing |= (uint64_t)1 << i;
	return missing == gpus_first(files->count) ? 0 : missing;
}
