#include "common/auth/host_key.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util/child.h"
#include "common/util/fd.h"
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

static void remove_draft(const char *draft)
{
	AUTO_CLOSE int directory = open(draft, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	unlinkat(directory, "key", 0);
	unlinkat(directory, "key.pub", 0);
	rmdir(draft);
}

/* Once there is a key, every draft is of a job that was killed or has lost the race. */
static void remove_drafts(const char *key)
{
	AUTO_FREE char *parent = memory_format("%.*s", (int)(strrchr(key, '/') - key), key);
	DIR *directory = opendir(parent);

	if (!directory)
		return;
	for (const struct dirent *entry; (entry = readdir(directory));) {
		AUTO_FREE char *path = memory_format("%s/%s", parent, entry->d_name);

		if (text_after(entry->d_name, KEY_NAME DRAFT_MARK))
			remove_draft(path);
	}
	closedir(directory);
}

static int fill_draft(const char *draft, const char *key, struct error *err)
{
	AUTO_FREE char *file = memory_format("%s/key", draft);
	/* ECDSA, because FIPS mode refuses Ed25519. */
	char *const argv[] = { SSH_KEYGEN_PATH, "-q", "-t", "ecdsa", "-b", "256", "-N", "", "-C",
			       "devssh",	"-f", file, NULL };
	AUTO_FREE char *output = child_output(argv, NULL, err);

	if (!output)
		return -1;

	AUTO_CLOSE int fd = open(file, O_RDONLY | O_CLOEXEC);

	/* Unlike rename(), link() lets the first of several jobs win, on NFS too. */
	if (fd < 0 || fsync(fd) < 0 || (link(file, key) < 0 && errno != EEXIST))
		return error_set(err, "%s", strerror(errno));
	return 0;
}

static int create(const char *home, const char *key, struct error *err)
{
	AUTO_FREE char *directory = host_key_directory(home, err);
	AUTO_FREE char *draft = memory_format("%s" DRAFT_MARK "XXXXXX", key);

	if (!directory)
		return -1;
	if (!mkdtemp(draft))
		return error_set(err, "%s", strerror(errno));

	const int result = fill_draft(draft, key, err);

	remove_draft(draft);
	return result;
}

int host_key_ensure(const char *home, struct error *err)
{
	AUTO_FREE char *key = host_key_path(home);
	struct stat st;

	/* Ours fails if another job makes the key meanwhile, and removes our draft. */
	if (lstat(key, &st) < 0 && create(home, key, err) < 0 && lstat(key, &st) < 0)
		return error_set(
			err,
			"cannot make the host key %s (%s); devssh needs a home that exists and can be written, once",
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

char *host_key_public(const char *home, struct error *err)
{
	AUTO_FREE char *key = host_key_path(home);
	char *const argv[] = { SSH_KEYGEN_PATH, "-y", "-P", "", "-f", key, NULL };
	char *line = child_output(argv, NULL, err);
	char *space = line ? strchr(line, ' ') : NULL;

	if (!space) {
		error_set(err, "the host key %s is damaged (%s); restore it, or " HOW_TO_RENEW, key,
			  line ? "it has no public half" : err->text);
		free(line);
		return NULL;
	}
	space[1 + strcspn(space + 1, " \n")] = '\0';
	return line;
}
