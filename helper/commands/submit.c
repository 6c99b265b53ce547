#include "submit.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/file.h>

#include "common/auth/host_key.h"
#include "common/auth/owner.h"
#include "common/slurm/cluster.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "directives.h"
#include "helper/find/wait.h"
#include "sbatch.h"

#define SBATCH_MS 2000
#define SCRIPT_MAX (64U << 20) /* Slurm's own default is 4 MiB */

struct submission {
	struct specifier name;
	struct submit_target target;
	struct waiter *waiter;
	struct outcome *outcome; /* of the latest lookup by name */
	struct owner owner;
	int lock;
};

/* FNV-1a. Names that differ in case alone find the same job, so they share a lock. */
static uint64_t digest(const char *name)
{
	uint64_t sum = UINT64_C(0xcbf29ce484222325);

	for (; *name; name++)
		sum = (sum ^ (uint64_t)tolower((unsigned char)*name)) * UINT64_C(0x100000001b3);
	return sum;
}

/*
 * Returns the lock, or -1 with errno EWOULDBLOCK if someone has it. It is open for writing, as NFS
 * demands. The file stays: removing it would let two callers lock two files of one name.
 */
static int take_lock(const struct submission *self, struct error *err)
{
	AUTO_FREE char *directory = host_key_directory(self->owner.home, err);

	if (!directory) {
		errno = ENOENT;
		return -1;
	}

	AUTO_FREE char *path =
		memory_format("%s/submit-%016" PRIx64 ".lock", directory, digest(self->name.text));
	AUTO_CLOSE int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);

	if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) < 0)
		return error_set(err, "cannot lock %s: %s", path, strerror(errno));
	return fd_take(&fd);
}

/* False if the time runs out before the controller answers. */
static bool look(const struct submission *self)
{
	do
		waiter_look(self->waiter, self->outcome, &self->name);
	while (self->outcome->finding == FOUND_NO_ANSWER &&
	       waiter_pause(self->waiter, self->outcome, WAIT_SLOWEST_MS));
	return self->outcome->finding != FOUND_NO_ANSWER;
}

/* Ends with a live job in the outcome, or with none and the turn ours. False if time runs out. */
static bool wait_for_turn(struct submission *self)
{
	struct error *err = &self->outcome->message;

	while (look(self)) {
		if (self->outcome->oldest)
			return true;
		self->lock = take_lock(self, err);
		if (self->lock >= 0)
			return look(self);
		if (errno != EWOULDBLOCK) {
			waiter_note(self->waiter, "%s; going on without the lock", err->text);
			return true;
		}
		error_set(err, "another " PROGRAM " is submitting \"%.100s\"", self->name.text);
		if (!waiter_pause(self->waiter, self->outcome, WAIT_SLOWEST_MS))
			break;
	}
	return false;
}

/* A script may tell sbatch to stay until its job ends, so seeing the job is as good as its exit. */
static bool wait_for_sbatch(const struct submission *self, const struct sbatch *sbatch)
{
	while (!sbatch_has_ended(sbatch, clock_now() + SBATCH_MS)) {
		if (!look(self))
			return false;
		if (self->outcome->oldest)
			return true;
		error_set(&self->outcome->message, "sbatch has not answered");
		if (!waiter_pause(self->waiter, self->outcome, WAIT_SLOWEST_MS))
			return false;
	}
	return true;
}

static char *script_path(const char *script, const struct owner *owner)
{
	const char *in_home = text_after(script, "~/");

	return in_home ? memory_format("%s/%s", owner->home, in_home) : memory_format("%s", script);
}

/* What cannot be read is left for sbatch to complain of. */
char *submit_script_clusters(const char *script)
{
	struct owner owner;
	struct error unused;

	if (owner_look_up(&owner, &unused) < 0)
		return NULL;

	AUTO_FREE char *path = script_path(script, &owner);
	AUTO_FREE char *text = fd_read_path(AT_FDCWD, path, SCRIPT_MAX, NULL);

	return text ? directives_clusters(text) : NULL;
}

/* A site's wrapper or cli_filter has the last word on where a job goes. */
static bool follow(const struct submission *self, const struct sbatch_result *result)
{
	struct error *err = &self->outcome->message;

	if (!*result->cluster || strcasecmp(result->cluster, self->target.cluster->name) == 0)
		return true;
	if (cluster_switch(self->target.cluster, result->cluster, err) < 0) {
		self->outcome->status = STATUS_FAILED;
		error_set(err, "sbatch sent job %u to another cluster, but %s", result->job,
			  err->text);
		return false;
	}
	waiter_note(self->waiter,
		    "sbatch sent the job to cluster %s; add -M %s to look there first",
		    result->cluster, result->cluster);
	return true;
}

/* Sets `id` to the new job's, or to 0 if sbatch did not tell. */
static bool run_sbatch(const struct submission *self, const char *script, uint32_t *id)
{
	AUTO_FREE char *path = script_path(script, &self->owner);
	const char *cluster = self->target.by_name ? self->target.cluster->name : NULL;
	struct outcome *outcome = self->outcome;
	struct sbatch sbatch;

	if (sbatch_start(&sbatch, cluster, self->name.text, path, self->lock, &outcome->message) <
	    0) {
		outcome->status = STATUS_FAILED;
		return false;
	}

	const bool in_time = wait_for_sbatch(self, &sbatch);
	const struct sbatch_result result = sbatch_finish(&sbatch);

	if (!in_time)
		return false;
	if (result.status != 0 && !outcome->oldest) {
		outcome->status = STATUS_FAILED;
		error_set(
			&outcome->message,
			"cannot submit %.200s, as sbatch ended with status %d (%.400s); see that sbatch --devssh takes it",
			path, result.status, result.said.text);
		return false;
	}
	if (*result.said.text)
		waiter_note(self->waiter, "%s", result.said.text);
	*id = result.job;
	return follow(self, &result);
}

static void withdraw(const struct submission *self, uint32_t id)
{
	const struct job job = { .id = id };
	struct error err;

	progress_clear(&self->waiter->progress);
	if (cluster_cancel(&job, &err) == 0)
		waiter_note(self->waiter, "cancelled job %u, as job %u of that name came first", id,
			    self->outcome->oldest);
	else
		waiter_note(
			self->waiter,
			"job %u of that name came first, but job %u could not be cancelled (%s); scancel it",
			self->outcome->oldest, id, err.text);
}

static bool submit(struct submission *self, const char *script, struct specifier *job)
{
	uint32_t id = 0;

	if (!run_sbatch(self, script, &id))
		return false;
	fd_close(&self->lock);
	if (id == 0)
		return true;
	waiter_note(self->waiter, "submitted job %u", id);
	if (!look(self))
		return false;
	if (self->outcome->oldest && self->outcome->oldest < id) {
		withdraw(self, id);
		id = self->outcome->oldest;
	}
	specifier_set_id(job, id);
	return true;
}

bool submit_if_absent(struct outcome *outcome, struct specifier *job, const char *script,
		      struct submit_target target, struct waiter *waiter)
{
	struct submission self = {
		.name = *job, .target = target, .waiter = waiter, .outcome = outcome, .lock = -1
	};

	outcome->status = STATUS_FAILED;

	const bool live = owner_look_up(&self.owner, &outcome->message) == 0 &&
			  wait_for_turn(&self) && (outcome->oldest || submit(&self, script, job));

	fd_close(&self.lock);
	return live;
}
