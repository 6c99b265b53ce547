#include "fd.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "clock.h"

/* The same on every architecture that Slurm runs on; older headers lack it. */
#ifndef SYS_close_range
#define SYS_close_range 436
#endif

void fd_close(int *fd)
{
	const int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

int fd_take(int *fd)
{
	const int taken = *fd;

	*fd = -1;
	return taken;
}

void fd_close_from(int first)
{
	if (syscall(SYS_close_range, first, ~0U, 0) == 0)
		return;

	DIR *open_fds = opendir("/proc/self/fd");

	/* A container's /proc has no "self" for a process outside its PID namespace. */
	if (!open_fds) {
		for (long fd = sysconf(_SC_OPEN_MAX) - 1; fd >= first; fd--)
			close((int)fd);
		return;
	}
	for (const struct dirent *entry; (entry = readdir(open_fds));) {
		char *end;
		const long fd = strtol(entry->d_name, &end, 10);

		if (*end == '\0' && fd >= first && fd != dirfd(open_fds))
			close((int)fd);
	}
	closedir(open_fds);
}

void fd_raise_limit(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

int fd_write_all(int fd, const void *data, size_t length)
{
	const char *next = data;

	while (length > 0) {
		const ssize_t written = write(fd, next, length);

		if (written >= 0) {
			next += written;
			length -= (size_t)written;
		} else if (errno != EINTR && (errno != EAGAIN || fd_wait(fd, POLLOUT, NEVER) < 0)) {
			return -1;
		}
	}
	return 0;
}

char *fd_read_all(int fd, size_t limit, size_t *length)
{
	char *data = NULL;
	size_t size = 0;
	size_t used = 0;

	for (errno = 0; errno == 0 || errno == EINTR;) {
		if (used == size) {
			size = size ? size * 2 : 4096;

			char *grown = realloc(data, size + 1);

			if (!grown)
				break;
			data = grown;
		}

		const ssize_t got = pread(fd, data + used, size - used, (off_t)used);

		if (got == 0) {
			data[used] = '\0';
			if (length)
				*length = used;
			return data;
		}
		if (got > 0) {
			used += (size_t)got;
			errno = used > limit ? EFBIG : 0;
		}
	}
	free(data);
	return NULL;
}

char *fd_read_path(int directory, const char *path, size_t limit, size_t *length)
{
	AUTO_CLOSE int fd = openat(directory, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	return fd < 0 ? NULL : fd_read_all(fd, limit, length);
}

int fd_wait(int fd, short events, int64_t deadline)
{
	struct pollfd watched = { .fd = fd, .events = events };
	int ready;

	do
		ready = poll(&watched, 1, clock_timeout(deadline));
	while (ready < 0 && errno == EINTR);
	if (ready == 0)
		errno = ETIMEDOUT;
	return ready > 0 ? 0 : -1;
}

bool fd_is_same_file(int one, int other)
{
	struct stat a;
	struct stat b;

	return fstat(one, &a) == 0 && fstat(other, &b) == 0 && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

int fd_from_bytes(const void *data, size_t length)
{
	AUTO_CLOSE int fd = memfd_create("devssh", MFD_CLOEXEC);

	return fd < 0 || fd_write_all(fd, data, length) < 0 ? -1 : fd_take(&fd);
}

struct fd_path fd_path(int fd)
{
	struct fd_path path;

	snprintf(path.text, sizeof(path.text), "/proc/%d/fd/%d", getpid(), fd);
	return path;
}
