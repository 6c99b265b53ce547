/*
 * From OpenSSH 10.1, the agent's socket goes in ~/.ssh/agent, and a container's home may be
 * read-only or missing. sshd's idea of the home is a placeholder in /tmp, so make that when it is
 * wanted.
 */
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util/memory.h"
#include "common/util/text.h"
#include "spank/enter/entry.h"

static bool is_in_placeholder(const char *path)
{
	const char *rest = entry.entered ? text_after(path, entry.placeholder_home) : NULL;

	return rest && *rest == '/';
}

STAND_IN int mkdir(const char *path, mode_t mode)
{
	static bool made;

	/* In a shared /tmp, only a directory that we made ourselves will do. */
	if (!made && is_in_placeholder(path)) {
		if (mkdirat(AT_FDCWD, entry.placeholder_home, 0700) < 0)
			return -1;
		made = true;
	}
	return mkdirat(AT_FDCWD, path, mode);
}

STAND_IN int unlink(const char *path)
{
	const int result = unlinkat(AT_FDCWD, path, 0);

	if (result == 0 && is_in_placeholder(path)) {
		AUTO_FREE char *emptied = memory_format("%s", path);

		while (is_in_placeholder(emptied) && rmdir(dirname(emptied)) == 0)
			continue;
	}
	return result;
}
