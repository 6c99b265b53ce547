#include "runtime_directory.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/util/local.h"

#define OPEN_DIRECTORIES_MAX 8

struct runtime_directory runtime_directory_name(void)
{
	struct runtime_directory directory;

	snprintf(directory.path, sizeof(directory.path), "/tmp/%.24s", local_random_name().text);
	return directory;
}

bool runtime_directory_is_private(const struct stat *st)
{
	/* The system call, because inside sshd the C library's geteuid() is a stand-in. */
	return S_ISDIR(st->st_mode) && (st->st_mode & 077) == 0 &&
	       st->st_uid == (uid_t)syscall(SYS_geteuid);
}

static bool is_private(const char *path)
{
	struct stat st;

	return lstat(path, &st) == 0 && runtime_directory_is_private(&st);
}

int runtime_directory_make(const struct runtime_directory *directory)
{
	if (mkdirat(AT_FDCWD, directory->path, 0700) == 0)
		return 0;
	return errno == EEXIST && is_private(directory->path) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *st, int type, struct FTW *where)
{
	(void)st;
	(void)type;
	(void)where;
	remove(path);
	return 0;
}

void runtime_directory_remove(const char *path)
{
	if (is_private(path))
		nftw(path, remove_entry, OPEN_DIRECTORIES_MAX, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
