#include "attempts.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/auth/host_key.h"
#include "common/auth/owner.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/words.h"

/* The file holds a cluster's name, or none, and then zeros. */
#define FILE_BYTES 256

/* The time of the last attempt, or 0. The file is empty until one has been noted. */
static time_t last_attempt(const struct attempts *attempts)
{
	struct stat st;

	return fstat(attempts->fd, &st) == 0 && st.st_size > 0 ? st.st_mtime : 0;
}

void attempts_open(struct attempts *attempts, const char *cluster, const char *name)
{
	struct owner owner;

	*attempts = (struct attempts){ .fd = -1 };
	if (owner_look_up(&owner, &attempts->trouble) < 0)
		return;

	AUTO_FREE char *directory = host_key_directory(owner.home, &attempts->trouble);

	if (!directory)
		return;

	AUTO_FREE char *path = memory_format("%s/attempt-%08x-%08x", directory, text_hash(cluster),
					     text_hash(name));

	attempts->fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (attempts->fd < 0)
		error_set(&attempts->trouble, "cannot write to %s: %s", path, strerror(errno));
	attempts->are_recent = llabs(time(NULL) - last_attempt(attempts)) < ATTEMPTS_PAUSE_S;
	/* Note this attempt at once, since it may be killed while the controller is silent. */
	if (attempts->are_recent)
		attempts_note(attempts);
}

/* No data is written, so this works over quota. The time is ours, as a file server's may be off. */
void attempts_note(struct attempts *attempts)
{
	const struct timespec now = { .tv_sec = time(NULL) };

	attempts->is_noted = ftruncate(attempts->fd, FILE_BYTES) == 0 &&
			     futimens(attempts->fd, (const struct timespec[]){ now, now }) == 0;
}

void attempts_note_job(struct attempts *attempts, const char *cluster)
{
	/* Over quota the name is lost, and the time is still noted. */
	(void)!pwrite(attempts->fd, cluster, strlen(cluster) + 1, 0);
	attempts_note(attempts);
}

char *attempts_cluster(const struct attempts *attempts)
{
	char name[FILE_BYTES + 1] = "";

	return pread(attempts->fd, name, FILE_BYTES, 0) > 0 && *name ? memory_format("%s", name) :
								       NULL;
}

void attempts_close(struct attempts *attempts)
{
	if (attempts->is_noted)
		attempts_note(attempts);
	fd_close(&attempts->fd);
}

bool attempts_allow_start(struct attempts *attempts, struct outcome *found, const char *name)
{
	AUTO_FREE char *word = text_is_word(name, "._-") ?
				       memory_format("%s", name) :
				       words_quote((char *const[]){ (char *)name, NULL });
	const bool has_ended = found->finding == FOUND_ENDED;
	/* A connection may have been killed at the job's end, before it could note the time. */
	const bool has_just_ended =
		has_ended && found->since_end < ATTEMPTS_PAUSE_S && last_attempt(attempts) != 0;

	if (attempts->fd < 0) {
		found->status = STATUS_FAILED;
		error_set(
			&found->message,
			"%.400s, so a reconnecting editor cannot be told from a new login; start the job with devssh shell %.100s",
			attempts->trouble.text, word);
		return false;
	}
	if (!attempts->are_recent && !has_just_ended)
		return true;
	attempts_note(attempts);
	found->status = STATUS_NO_JOB;
	found->message = error_cause(found->message);
	if (!has_ended)
		error_set(&found->message, "job %.100s has ended", word);
	error_add_remedy(
		&found->message,
		"reconnecting does not start it again: make no attempt for %d s, or run devssh shell %.100s on the login node",
		ATTEMPTS_PAUSE_S, word);
	return false;
}
