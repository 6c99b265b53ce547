#include "key_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "key_text.h"

static int check_access(const char *path, const struct stat *st, struct error *err)
{
	errno = EPERM;
	if (st->st_uid != getuid() && st->st_uid != 0)
		return error_set(
			err, "%s belongs to uid %u, who could add keys; use a copy in your home",
			path, st->st_uid);
	if (st->st_mode & (S_IWGRP | S_IWOTH))
		return error_set(
			err,
			"others can write to %s, and so could add keys; chmod go-w it, or use a copy in your home",
			path);
	return 0;
}

static int check_directories(int fd, const char *home, struct error *err)
{
	/* Of the file that was opened, not of whatever its name leads to by now. */
	AUTO_FREE char *path = realpath(fd_path(fd).text, NULL);
	AUTO_FREE char *real_home = realpath(home, NULL);
	struct stat st;

	if (!path)
		return error_set(err, "cannot follow its path: %s", strerror(errno));
	for (char *directory = dirname(path);; directory = dirname(directory)) {
		if (stat(directory, &st) < 0)
			return error_set(err, "cannot check %s: %s", directory, strerror(errno));
		if (check_access(directory, &st, err) < 0)
			return -1;
		if (strcmp(directory, "/") == 0 || (real_home && strcmp(directory, real_home) == 0))
			return 0;
	}
}

static int check_file(int fd, const char *home, struct error *err)
{
	struct stat st;

	if (fd < 0 || fstat(fd, &st) < 0)
		return error_set(err, "cannot open it: %s; check the path", strerror(errno));
	errno = EINVAL;
	if (!S_ISREG(st.st_mode))
		return error_set(err, "it is not a plain file; save the keys in one");
	return check_access("the file", &st, err) < 0 ? -1 : check_directories(fd, home, err);
}

char *key_file_read(const char *path, const char *home, size_t *length, struct error *err)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

	if (check_file(fd, home, err) < 0)
		return NULL;

	char *bytes = fd_read_all(fd, KEY_FILE_MAX, length);

	if (!bytes && errno == EFBIG)
		error_set(err, "it is larger than 1 MiB; give a file that holds only public keys");
	else if (!bytes)
		error_set(err, "cannot read it: %s", strerror(errno));
	return bytes;
}

char *key_file_read_strictly(const char *path, const char *home, struct error *err)
{
	size_t length;
	AUTO_FREE char *bytes = key_file_read(path, home, &length, err);

	return bytes ? key_text_clean(bytes, length, KEY_TEXT_STRICT, err) : NULL;
}
