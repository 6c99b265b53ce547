#include "keys.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/auth/key_file.h"
#include "common/auth/key_text.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/worker.h"
#include "spank/server/base/log.h"

#define KEYS_MS 10000
#define KEYLESS_KEYS_MS 2000
#define IGNORING "ignoring the keys in %s: %s"

static char *expand(const char *pattern, const struct owner *owner)
{
	char *path = memory_format("%s", "");

	for (; *pattern; pattern++) {
		const bool token = pattern[0] == '%' && pattern[1] != '\0';

		pattern += token;
		if (token && *pattern == 'h')
			memory_append(&path, "%s", owner->home);
		else if (token && *pattern == 'u')
			memory_append(&path, "%s", owner->name);
		else if (token && *pattern == 'U')
			memory_append(&path, "%u", getuid());
		else
			memory_append(&path, "%c", *pattern);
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

/* Gives sshd the file as it is, which keeps whatever the host's sshd takes, and then decoded. */
static int copy_owners_file(int copy, const char *path, const char *home, struct error *err)
{
	size_t length;
	AUTO_FREE char *bytes = key_file_read(path, home, &length, err);

	if (!bytes)
		return errno == ENOENT ? 0 : -1;

	AUTO_FREE char *keys = key_text_clean(bytes, length, KEY_TEXT_LENIENT, err);

	if (fd_write_all(copy, bytes, length) < 0 || dprintf(copy, "\n%s", keys ? keys : "") < 0)
		return error_set(err, "%s", strerror(errno));
	return 0;
}

static int copy_guests_file(int copy, const char *path, const char *home, struct error *err)
{
	AUTO_FREE char *keys = key_file_read_strictly(path, home, err);

	if (keys && fd_write_all(copy, keys, strlen(keys)) < 0)
		return error_set(err, "%s", strerror(errno));
	return keys ? 0 : -1;
}

static void complain(enum keys_for purpose, const char *path, const char *reason)
{
	if (purpose == KEYS_FOR_WARNINGS)
		log_to_job(IGNORING, path, reason);
	else
		text_print(STDERR_FILENO, IGNORING, path, reason);
}

static void copy_files(const int keys[KEYS_OF_COUNT], const struct server *server,
		       enum keys_for purpose)
{
	const char *home = server->job.owner.home;
	AUTO_LIST struct list files = { 0 };
	struct error err;

	list_read(&files, server->sshd_files[SSHD_KEY_FILES]);
	for (size_t i = 0; i < files.count; i++)
		if (copy_owners_file(keys[KEYS_OF_OWNER], files.items[i], home, &err) < 0)
			complain(purpose, files.items[i], err.text);
	if (server->keys && !server->job.settings.guest_keys)
		complain(purpose, server->keys, "this site sets guest_keys=no");
	else if (server->keys &&
		 copy_guests_file(keys[KEYS_OF_GUESTS], server->keys, home, &err) < 0)
		complain(purpose, server->keys, err.text);
}

/* A process that waits for a hung home may be past killing, so only one at a time goes there. */
int keys_gather(int keys[KEYS_OF_COUNT], const struct server *server, enum keys_for purpose)
{
	for (int i = 0; i < KEYS_OF_COUNT; i++) {
		keys[i] = fd_from_bytes("", 0);
		if (keys[i] < 0)
			return -1;
	}

	const int patience_ms = purpose == KEYS_FOR_KEYLESS_LOGIN ? KEYLESS_KEYS_MS : KEYS_MS;
	const int kept[] = { keys[KEYS_OF_OWNER], keys[KEYS_OF_GUESTS],
			     server->sshd_files[SSHD_KEY_FILES],
			     purpose == KEYS_FOR_WARNINGS ? log_descriptor() : -1 };
	struct worker reader;

	if (worker_start(&reader, "devssh-keys", kept, COUNT_OF(kept)) == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (lockf(server->sshd_files[SSHD_KEY_FILES], F_LOCK, 0) < 0)
			_exit(EXIT_FAILURE);
		copy_files(keys, server, purpose);
		worker_answer(&reader, NULL, 0);
	}
	if (!worker_finish(&reader, NULL, 0, clock_now() + patience_ms))
		text_print(STDERR_FILENO,
			   "the key files could not be read in %d s; is the home reachable?",
			   patience_ms / 1000);
	return 0;
}
