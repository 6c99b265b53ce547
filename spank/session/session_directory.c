#include "session_directory.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"

#define PREFIX "/tmp/devssh-job"
#define OPEN_FLAGS (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
#define NAMES_MAX 1000000
#define RACES_MAX 8
#define OPEN_DIRECTORIES_MAX 8

struct session_directory session_directory_name(uint32_t job, const char *place)
{
	struct session_directory name;

	/* A hash, since a socket's path must be short and a node's name need not be. */
	snprintf(name.path, sizeof(name.path), PREFIX "%u-%08x", job, text_hash(place));
	return name;
}

static bool is_private(const struct stat *st)
{
	/* The system call, because inside sshd the C library's geteuid() is a stand-in. */
	return S_ISDIR(st->st_mode) && (st->st_mode & 077) == 0 &&
	       st->st_uid == (uid_t)syscall(SYS_geteuid);
}

/* Fails with EEXIST if the name is someone else's, and with ESTALE if it has just been removed. */
static int lock(const char *path)
{
	/* As it binds the agent's socket, sshd has a umask that would leave us unable to enter. */
	const mode_t old_mask = umask(0);
	const int made = mkdirat(AT_FDCWD, path, 0700);

	umask(old_mask);
	if (made < 0 && errno != EEXIST)
		return -1;

	AUTO_CLOSE int fd = open(path, OPEN_FLAGS);
	struct stat st;

	if (fd < 0 || fstat(fd, &st) < 0) {
		errno = errno == ENOENT ? ESTALE : errno == EMFILE ? EMFILE : EEXIST;
		return -1;
	}
	if (!is_private(&st)) {
		errno = EEXIST;
		return -1;
	}
	if (flock(fd, LOCK_SH) < 0)
		return -1;

	AUTO_CLOSE int still = open(path, OPEN_FLAGS);

	if (fd_is_same_file(fd, still))
		return fd_take(&fd);
	errno = ESTALE;
	return -1;
}

/* The first of the user's own directories of that name, but for `except`. Empty if there is none. */
static struct session_directory find_own(const struct session_directory *name, const char *except)
{
	AUTO_FREE char *pattern = memory_format("%.36s.[0-9]*", name->path);
	struct session_directory own = { "" };
	struct stat st;
	glob_t all;

	if (glob(pattern, 0, NULL, &all) != 0)
		return own;
	for (size_t i = 0; i < all.gl_pathc && !*own.path; i++)
		if (strcmp(all.gl_pathv[i], except) != 0 && lstat(all.gl_pathv[i], &st) == 0 &&
		    is_private(&st))
			text_copy(own.path, sizeof(own.path), all.gl_pathv[i]);
	globfree(&all);
	return own;
}

/* Others can foresee the name. If they have taken it, all sessions pass on to the same next one. */
static int lock_first_free(const struct session_directory *name, struct session_directory *found)
{
	for (uint32_t tries = 0, taken = 0; tries < NAMES_MAX; tries++) {
		snprintf(found->path, sizeof(found->path), "%.36s.%u", name->path, taken);

		const int fd = lock(found->path);

		if (fd >= 0 || (errno != EEXIST && errno != ESTALE))
			return fd;
		taken += errno == EEXIST;
	}
	return -1;
}

int session_directory_open(const struct session_directory *name, struct session_directory *found)
{
	for (int tries = 1;; tries++) {
		/* One that is in use comes first: a name before it may have been freed since. */
		*found = find_own(name, "");

		AUTO_CLOSE int fd = *found->path ? lock(found->path) : -1;

		if (fd >= 0)
			return fd_take(&fd);
		fd = lock_first_free(name, found);
		if (fd < 0 || tries == RACES_MAX || !*find_own(name, found->path).path)
			return fd_take(&fd);
		/* A name was freed just now, and another session has made its own. */
		session_directory_release(fd);
	}
}

static int remove_entry(const char *path, const struct stat *st, int type, struct FTW *where)
{
	(void)st;
	(void)type;
	(void)where;
	remove(path);
	return 0;
}

bool session_directory_release(int fd)
{
	if (fd < 0)
		return true;
	/* Unlock first, so that one of two connections that leave together finds itself alone. */
	flock(fd, LOCK_UN);
	if (flock(fd, LOCK_EX | LOCK_NB) < 0)
		return false;

	char inside[PATH_MAX] = "";
	AUTO_FREE char *link = memory_format("/proc/self/fd/%d", fd);

	if (readlink(link, inside, sizeof(inside) - 1) > 0) {
		AUTO_FREE char *path = memory_format("%s/../%s", link, basename(inside));
		struct stat st;

		if (lstat(path, &st) == 0 && is_private(&st))
			nftw(path, remove_entry, OPEN_DIRECTORIES_MAX,
			     FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
	}
	flock(fd, LOCK_UN);
	return true;
}

void session_directory_sweep(void)
{
	glob_t all;

	if (glob(PREFIX "[0-9]*-????????.[0-9]*", GLOB_NOSORT, NULL, &all) != 0)
		return;
	for (size_t i = 0; i < all.gl_pathc; i++) {
		AUTO_CLOSE int fd = open(all.gl_pathv[i], OPEN_FLAGS);

		session_directory_release(fd);
	}
	globfree(&all);
}
