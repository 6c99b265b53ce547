#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "mounts.h"
#include "processes.h"

#define LINKS_MAX 40 /* as in the kernel */

/* This follows each link itself, since openat2() needs Linux 5.6. */
int files_open(int root, const char *path, int flags)
{
	AUTO_FREE char *pending = memory_format("%s", path);
	char walked[PATH_MAX] = "."; /* holds no link, and no ".." */
	int links = 0;

	for (char *rest = pending; rest;) {
		const char *name = strsep(&rest, "/");
		AUTO_FREE char *next = memory_format("%s/%s", walked, name);
		char link[PATH_MAX] = "";

		if (readlinkat(root, next, link, sizeof(link) - 1) >= 0) {
			char *followed =
				memory_format("%s%s%s", link, rest ? "/" : "", rest ? rest : "");

			free(pending);
			pending = followed;
			rest = pending;
			if (*link == '/')
				walked[1] = '\0';
			/* What a link in /proc means depends on who reads it. */
			if (++links > LINKS_MAX || text_after(next, "./proc/")) {
				errno = ELOOP;
				return -1;
			}
		} else if (errno != EINVAL) {
			return -1;
		} else if (strcmp(name, "..") == 0) {
			if (walked[1])
				*strrchr(walked, '/') = '\0';
		} else if (*name && strcmp(name, ".") != 0) {
			text_copy(walked, sizeof(walked), next);
		}
	}
	return openat(root, walked, flags | O_CLOEXEC);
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

char *files_working_directory(pid_t pid)
{
	/* Under chroot(), both links begin with the path of the root. */
	return rebase(process_link(pid, "cwd").text, process_link(pid, "root").text, "/");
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
	AUTO_MOUNTS struct mounts mounts = mounts_of(getpid());

	for (size_t i = 0; i < mounts.count; i++) {
		const struct mount *mount = &mounts.items[i];
		char *path = strcmp(mount->device, device) == 0 ?
				     rebase(in_filesystem, mount->root, mount->point) :
				     NULL;

		if (is_same_file(path, fd))
			return path;
		free(path);
	}
	return NULL;
}

char *files_host_path(pid_t pid, int fd)
{
	AUTO_MOUNTS struct mounts mounts = mounts_of(pid);
	AUTO_FREE char *inside = files_inside_path(fd);

	if (!inside)
		return NULL;
	if (is_same_file(inside, fd))
		return memory_format("%s", inside);
	for (size_t i = 0; i < mounts.count; i++) {
		const struct mount *mount = &mounts.items[i];
		AUTO_FREE char *in_filesystem = strcmp(mount->point, "/") == 0 ?
							NULL :
							rebase(inside, mount->point, mount->root);
		char *path = in_filesystem ? find_on_host(mount->device, in_filesystem, fd) : NULL;

		if (path)
			return path;
	}
	return NULL;
}
