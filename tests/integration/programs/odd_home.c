/*
 * Preloaded, it gives a program the file system that ODD_HOME names. "afs" links only within a
 * directory, and has no flags for rename. "cifs" has those, and no links.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_afs(void)
{
	const char *kind = getenv("ODD_HOME");

	return kind && strcmp(kind, "afs") == 0;
}

int link(const char *from, const char *to)
{
	const size_t length = (size_t)(basename(from) - from);

	if (is_afs() && basename(to) == to + length && strncmp(from, to, length) == 0)
		return linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
	errno = is_afs() ? EXDEV : EPERM;
	return -1;
}

int renameat2(int oldfd, const char *old, int newfd, const char *new, unsigned flags)
{
	if (!is_afs() || flags == 0)
		return (int)syscall(SYS_renameat2, oldfd, old, newfd, new, flags);
	errno = EINVAL;
	return -1;
}
