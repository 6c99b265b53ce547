#include "keys.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/auth/key_file.h"
#include "common/auth/key_text.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/worker.h"
#include "spank/job/process/children.h"
#include "spank/server/base/log.h"

#define IGNORING "ignoring the keys in %s: %s"

static char *expand(const char *pattern, const struct owner *owner)
{
	char *path = memory_format("%s", "");

	for (; *pattern; pattern++) {
		AUTO_FREE char *old = path;
		const bool token = pattern[0] == '%' && pattern[1] != '\0';

		pattern += token;
		if (token && *pattern == 'h')
			path = memory_format("%s%s", old, owner->home);
		else if (token && *pattern == 'u')
			path = memory_format("%s%s", old, owner->name);
		else if (token && *pattern == 'U')
			path = memory_format("%s%u", old, getuid());
		else
			path = memory_format("%s%c", old, *pattern);
	}
	return path;
}

void keys_add_files(struct list *files, const char *setting, const struct owner *owner)
{
	AUTO_FREE char *patterns = memory_format("%s", setting);

	for (char *rest = patterns; rest;) {
		AUTO_FREE char *path = expand(strsep(&rest, " "), owner);

		if (path[0] == '/')
			list_add(files, "%s", path);
		else if (*path && strcmp(path, "none") != 0)
			list_add(files, "%s/%s", owner->home, path);
	}
}

/* The file of --devssh-keys comes after the owner's own. */
static bool is_from_option(const struct server *server, size_t index)
{
	return server->keys && index + 1 == server->key_files.count;
}

/* First as it is, so that whatever the host's sshd takes still holds; then what decoding finds. */
static int copy_own_file(int all, const char *path, const char *home)
{
	struct error err;
	size_t length;
	AUTO_FREE char *bytes = key_file_read(path, home, &length, &err);

	if (!bytes && errno != ENOENT)
		text_print(STDERR_FILENO, IGNORING, path, err.text);
	if (!bytes)
		return 0;

	AUTO_FREE char *keys = key_text_clean(bytes, length, KEY_TEXT_LENIENT, &err);

	return fd_write_all(all, bytes, length) < 0 ? -1 : dprintf(all, "\n%s", keys ? keys : "");
}

static int copy_option_file(int all, const char *path, const char *home)
{
	struct error err;
	AUTO_FREE char *keys = key_file_read_strictly(path, home, &err);

	if (!keys)
		text_print(STDERR_FILENO, IGNORING, path, err.text);
	return keys ? fd_write_all(all, keys, strlen(keys)) : 0;
}

static int copy_files(int all, const struct server *server)
{
	const char *home = server->job.owner.home;

	for (size_t i = 0; i < server->key_files.count; i++) {
		const char *path = server->key_files.items[i];

		if ((is_from_option(server, i) ? copy_option_file(all, path, home) :
						 copy_own_file(all, path, home)) < 0)
			return -1;
	}
	return 0;
}

/* A process that waits for a hung home may be past killing, so only one at a time goes there. */
int keys_gather(const struct server *server, int patience_ms)
{
	AUTO_CLOSE int all = fd_from_bytes("", 0);
	const int kept[] = { all, server->key_lock };
	struct worker reader;
	bool copied = false;

	if (children_fork(&reader, "devssh-keys", kept, COUNT_OF(kept)) == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		copied = lockf(server->key_lock, F_LOCK, 0) == 0 && copy_files(all, server) == 0;
		worker_answer(&reader, &copied, sizeof(copied));
	}
	if (!worker_finish(&reader, &copied, sizeof(copied), clock_now() + patience_ms) || !copied)
		text_print(STDERR_FILENO,
			   "the key files could not be read in %d s; is the home reachable?",
			   patience_ms / 1000);
	return fd_take(&all);
}

void keys_warn(const struct server *server)
{
	const char *home = server->job.owner.home;

	for (size_t i = 0; i < server->key_files.count; i++) {
		const char *path = server->key_files.items[i];
		const bool asked_for = is_from_option(server, i);
		struct error err;
		AUTO_FREE char *keys = asked_for ? key_file_read_strictly(path, home, &err) :
						   key_file_read(path, home, NULL, &err);

		if (!keys && (asked_for || errno != ENOENT))
			log_to_job(IGNORING, path, err.text);
	}
}
