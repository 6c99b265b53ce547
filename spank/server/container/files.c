#include "spank/server/container/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "spank/server/base/processes.h"

/* Of Linux 5.6, which older headers lack. */
#define OPENAT2 437
#define IN_ROOT 0x10

/* Points into a line of /proc/PID/mountinfo. */
struct mount {
	const char *device, *root, *point;
};

int files_open(int root, const char *path, int flags)
{
	const uint64_t how[] = { (uint64_t)(flags | O_CLOEXEC), 0, IN_ROOT };
	const int fd = (int)syscall(OPENAT2, root, path, how, sizeof(how));

	if (fd >= 0 || errno != ENOSYS)
		return fd;
	path += strspn(path, "/");
	return openat(root, *path ? path : ".", flags | O_CLOEXEC);
}

/* The kernel writes blanks and backslashes as \ooo. */
static const char *unescape(char *text)
{
	char *out = text;

	for (const char *in = text; *in; in++) {
		if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
			*out++ = (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
			in += 3;
		} else {
			*out++ = *in;
		}
	}
	*out = '\0';
	return text;
}

static bool next_mount(struct mount *mount, char **table)
{
	char *line = strsep(table, "\n");
	char *fields[5];

	for (size_t i = 0; i < COUNT_OF(fields); i++)
		if (!(fields[i] = strsep(&line, " ")))
			return false;
	*mount = (struct mount){ fields[2], unescape(fields[3]), unescape(fields[4]) };
	return true;
}

/* If `path` is in directory `from`, returns it as it would be in `to`. */
static char *rebase(const char *path, const char *from, const char *to)
{
	const char *rest = text_after(path, strcmp(from, "/") == 0 ? "" : from);

	if (!rest || (*rest && *rest != '/'))
		return NULL;
	if (strcmp(rest, "/") == 0)
		rest = "";
	return memory_format("%s%s", *rest && strcmp(to, "/") == 0 ? "" : to, rest);
}

char *files_inside_path(int fd)
{
	char path[PATH_MAX] = "";

	return readlink(fd_path(fd).text, path, sizeof(path) - 1) > 0 ? memory_format("%s", path) :
									NULL;
}

static bool is_same_file(const char *path, int fd)
{
	AUTO_CLOSE int named = path ? open(path, O_PATH | O_CLOEXEC) : -1;

	return fd_is_same_file(named, fd);
}

static char *find_on_host(const char *device, const char *in_filesystem, int fd)
{
	AUTO_FREE char *table = process_read(getpid(), "mountinfo");
	struct mount mount;

	for (char *rest = table; next_mount(&mount, &rest);) {
		char *path = strcmp(mount.device, device) == 0 ?
				     rebase(in_filesystem, mount.root, mount.point) :
				     NULL;

		if (is_same_file(path, fd))
			return path;
		free(path);
	}
	return NULL;
}

char *files_host_path(pid_t pid, int fd)
{
	AUTO_FREE char *table = process_read(pid, "mountinfo");
	AUTO_FREE char *inside = files_inside_path(fd);
	struct mount mount;

	if (!inside)
		return NULL;
	if (is_same_file(inside, fd))
		return memory_format("%s", inside);
	for (char *rest = table; next_mount(&mount, &rest);) {
		AUTO_FREE char *in_filesystem = strcmp(mount.point, "/") == 0 ?
							NULL :
							rebase(inside, mount.point, mount.root);
		char *path = in_filesystem ? find_on_host(mount.device, in_filesystem, fd) : NULL;

		if (path)
			return path;
	}
	return NULL;
}
