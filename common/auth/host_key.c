#include "host_key.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util/child.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "config.h"

#define KEY_NAME "host_key"
#define DRAFT_MARK ".draft-"
#define HOW_TO_RENEW                                                                               \
	"remove it, and put the new line from devssh-resolve --known-hosts in known_hosts"

char *host_key_path(const char *home)
{
	return memory_format("%s/.config/devssh/" KEY_NAME, home);
}

char *host_key_directory(const char *home, struct error *err)
{
	AUTO_FREE char *parent = memory_format("%s/.config", home);
	char *directory = memory_format("%s/devssh", parent);

	if ((mkdir(parent, 0700) == 0 || errno == EEXIST) &&
	    (mkdir(directory, 0700) == 0 || errno == EEXIST))
		return directory;
	error_set(err, "cannot make %s: %s", directory, strerror(errno));
	free(directory);
	return NULL;
}

/* With no environment, since the user's LD_LIBRARY_PATH or OPENSSL_CONF could break ssh-keygen. */
static char *run_keygen(char *const *argv, struct error *err)
{
	return child_output(argv, (char *const[]){ NULL }, err);
}

/* Once there is a key, every draft is of a job that was killed or has lost the race. */
static void remove_drafts(const char *key)
{
	AUTO_FREE char *parent = memory_format("%.*s", (int)(strrchr(key, '/') - key), key);
	DIR *directory = opendir(parent);

	if (!directory)
		return;
	for (const struct dirent *entry; (entry = readdir(directory));)
		if (text_after(entry->d_name, KEY_NAME DRAFT_MARK))
			unlinkat(dirfd(directory), entry->d_name, 0);
	closedir(directory);
}

/*
 * Neither call replaces a key, so the first of several jobs wins. NFS has only link(), and SMB only
 * renameat2(). The draft is beside the key, since AFS and BeeGFS link only within a directory.
 */
static int put_in_place(const char *file, const char *key)
{
	if (link(file, key) == 0 || errno == EEXIST)
		return 0;
	return renameat2(AT_FDCWD, file, AT_FDCWD, key, RENAME_NOREPLACE);
}

static int fill_draft(char *file, const char *key, struct error *err)
{
	/* ECDSA, because FIPS mode refuses Ed25519. */
	char *const argv[] = { SSH_KEYGEN_PATH, "-q", "-t", "ecdsa", "-b", "256", "-N", "", "-C",
			       "devssh",	"-f", file, NULL };
	AUTO_FREE char *output = run_keygen(argv, err);

	if (!output)
		return -1;

	AUTO_CLOSE int fd = open(file, O_RDONLY | O_CLOEXEC);

	if (fd < 0 || fsync(fd) < 0 || put_in_place(file, key) < 0)
		return error_set(err, "%s", strerror(errno));
	return 0;
}

static int create(const char *home, const char *key, struct error *err)
{
	AUTO_FREE char *directory = host_key_directory(home, err);
	AUTO_FREE char *draft = memory_format("%s" DRAFT_MARK "%s", key, local_random_name().text);
	AUTO_FREE char *public_half = memory_format("%s.pub", draft);
	const int result = directory ? fill_draft(draft, key, err) : -1;

	unlink(public_half);
	unlink(draft);
	return result;
}

int host_key_ensure(const char *home, struct error *err)
{
	AUTO_FREE char *key = host_key_path(home);
	struct stat st;

	/* create() may fail because another job has made the key meanwhile, and removed our draft. */
	if (lstat(key, &st) < 0 && create(home, key, err) < 0 && lstat(key, &st) < 0)
		return error_set(
			err,
			"cannot make the host key %s (%s); devssh needs a home that exists and can be written, once, and an ssh-keygen that works",
			key, err->text);
	remove_drafts(key);

	AUTO_CLOSE int fd = open(key, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0 || fstat(fd, &st) < 0)
		return error_set(err,
				 "cannot open the host key %s: %s; mend that, or " HOW_TO_RENEW,
				 key, strerror(errno));
	if (!S_ISREG(st.st_mode) || st.st_uid != getuid() || (st.st_mode & 077) != 0)
		return error_set(
			err,
			"the host key %s is not a private file of yours; chmod 600 it or, if others may have read it, " HOW_TO_RENEW,
			key);
	return 0;
}

/* ssh-keygen ends with the same status for a bad key as when it is broken, so it gets a good one. */
static bool keygen_works(void)
{
	static const char good_key[] =
		"ecdsa-sha2-nistp256 "
		"AAAAE2VjZHNhLXNoYTItbmlzdHAyNTYAAAAIbmlzdHAyNTYAAABBBK/RKulmejCnowTK2kM2"
		"l8vMiPrtSaGBZKqybk9xWMgtS3h2u86z75KuyZfKYDEEQvaSz03btc3y+OhOLk7CWyo=\n";
	AUTO_CLOSE int file = fd_from_bytes(good_key, strlen(good_key));
	struct fd_path path = fd_path(file);
	AUTO_FREE char *output =
		run_keygen((char *const[]){ SSH_KEYGEN_PATH, "-l", "-f", path.text, NULL },
			   &(struct error){ 0 });

	return output;
}

char *host_key_public(const char *home, struct error *err)
{
	AUTO_FREE char *key = host_key_path(home);
	char *const argv[] = { SSH_KEYGEN_PATH, "-y", "-P", "", "-f", key, NULL };
	char *line = run_keygen(argv, err);
	char *space = line ? strchr(line, ' ') : NULL;

	if (!space) {
		if (!line && keygen_works())
			error_set(err,
				  "the host key %s is damaged (%s); restore it, or " HOW_TO_RENEW,
				  key, err->text);
		else
			error_set(
				err,
				"cannot look at the host key %s (%s); ask the admin to mend " SSH_KEYGEN_PATH,
				key, line ? "ssh-keygen printed no key" : err->text);
		free(line);
		return NULL;
	}
	space[1 + strcspn(space + 1, " \n")] = '\0';
	return line;
}
