#include "submit.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/auth/host_key.h"
#include "common/auth/owner.h"
#include "common/site/site.h"
#include "common/slurm/command.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "directives.h"
#include "helper/base/program.h"

#define SAVED_IDLE "30m"

struct submission {
	struct specifier name;
	const struct submit_request *request;
	struct waiter *waiter;
	struct outcome *outcome; /* of the latest lookup by name */
	struct owner owner;
	int lock;
};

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

	struct specifier name = self->name;

	/* Names that differ in case alone find the same job, so they share a lock. */
	for (char *letter = name.text; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);

	AUTO_FREE char *path =
		memory_format("%s/submit-%08x.lock", directory, text_hash(name.text));
	AUTO_CLOSE int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);

	if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) < 0)
		return error_set(err, "cannot lock %s: %s", path, strerror(errno));
	return fd_take(&fd);
}

/* False if the time runs out before the controller answers. */
static bool look(const struct submission *self)
{
	do {
		waiter_look(self->waiter, self->outcome, &self->name);
		/* To find no job is no failure here. This is the status of any failure that
		 * follows. */
		self->outcome->status = STATUS_FAILED;
	} while (self->outcome->finding == FOUND_NO_ANSWER &&
		 waiter_pause(self->waiter, self->outcome, CONTROLLER_PAUSE_MS));
	return self->outcome->finding != FOUND_NO_ANSWER;
}

/* Waits until a job of the name is live, or it is our turn to submit. False if time runs out. */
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
		if (!waiter_pause(self->waiter, self->outcome, CONTROLLER_PAUSE_MS))
			break;
	}
	return false;
}

/* A script may tell sbatch to stay until its job ends, so seeing the job is as good as its exit. */
static bool wait_for_sbatch(const struct submission *self, const struct program_run *sbatch)
{
	while (!program_has_ended(sbatch->pid, clock_now() + CONTROLLER_BRIEF_MS)) {
		if (!look(self))
			return false;
		if (self->outcome->oldest)
			return true;
		error_set(&self->outcome->message, "sbatch has not answered");
		if (!waiter_pause(self->waiter, self->outcome, CONTROLLER_PAUSE_MS))
			return false;
	}
	return true;
}

/* A site's wrapper or cli_filter has the last word on where a job goes. */
static bool follow(const struct submission *self, uint32_t id, const char *cluster)
{
	struct error *err = &self->outcome->message;

	if (!cluster || strcasecmp(cluster, self->request->cluster->name) == 0)
		return true;
	if (cluster_switch(self->request->cluster, cluster, err) < 0) {
		error_add_prefix(err, "sbatch sent job %u to another cluster, but ", id);
		return false;
	}
	waiter_note(self->waiter,
		    "sbatch sent the job to cluster %s; add -M %s to look there first", cluster,
		    cluster);
	return true;
}

/* sbatch inherits the lock, and so holds it even if we are killed. */
static int start_sbatch(struct program_run *sbatch, const struct submission *self)
{
	const struct script_file *script = &self->request->script;
	AUTO_FREE char *idle = script->text ? directives_idle(script->text) : NULL;
	/* Given no path, sbatch reads the script from its stdin. */
	AUTO_CLOSE int input = script->text && script->was_mended ?
				       fd_from_bytes(script->text, strlen(script->text)) :
				       -1;
	AUTO_FREE char *program = command_find("sbatch");
	AUTO_LIST struct list argv = { 0 };

	list_add_all(&argv, (char *const[]){ "sbatch", "--parsable", NULL });
	if (site_has_plugin())
		list_add(&argv, "--devssh");
	if (site_has_plugin() && self->request->is_saved && !idle)
		list_add(&argv, "--devssh-idle=" SAVED_IDLE);
	if (self->request->names_cluster)
		list_add(&argv, "--clusters=%s", self->request->cluster->name);
	list_add(&argv, "--job-name=%s", self->name.text);
	if (input < 0 || lseek(input, 0, SEEK_SET) < 0)
		list_add(&argv, "%s%s", script->path[0] == '-' ? "./" : "", script->path);

	const struct child child = { .program = program,
				     .argv = argv.items,
				     .fds = { input, -1, -1, self->lock },
				     .fd_count = 4 };

	if (program_start(sbatch, child, &self->outcome->message) == 0)
		return 0;
	return error_add_remedy(
		&self->outcome->message,
		"print the stanza again with --ssh-config, in a shell that has Slurm's commands");
}

/* Sets `id` to the new job's, or to 0 if sbatch did not tell. */
static bool run_sbatch(const struct submission *self, uint32_t *id)
{
	struct outcome *outcome = self->outcome;
	struct program_run sbatch;

	if (start_sbatch(&sbatch, self) < 0)
		return false;

	const bool in_time = wait_for_sbatch(self, &sbatch);
	const struct program_result result = program_finish(&sbatch);

	if (!in_time)
		return false;
	if (result.status != 0 && !outcome->oldest) {
		error_set(
			&outcome->message,
			"cannot submit %.200s, as sbatch ended with status %d (%.400s); see that sbatch --devssh takes it",
			self->request->script.path, result.status, result.errors.text);
		return false;
	}
	if (*result.errors.text)
		waiter_note(self->waiter, "%s", result.errors.text);

	/* sbatch prints ID, or ID;CLUSTER if it was sent to a cluster by name. */
	const char *rest = text_scan_number(result.output.text, id);
	const char *cluster = rest ? text_after(rest, ";") : NULL;

	if (!rest || (*rest && !cluster))
		*id = 0;
	return follow(self, *id, cluster);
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

/* A mere connection has started this job, so tell the user what will free its GPUs. */
static void tell_what_stops_it(const struct submission *self)
{
	const char *text = self->request->script.text;
	AUTO_FREE char *idle = text ? directives_idle(text) : NULL;
	const char *name = self->name.text;

	/* The refusal that follows says that no idle time stops the job. */
	if (self->outcome->finding == FOUND_NOT_SERVED)
		return;
	if (!site_has_plugin())
		waiter_note(
			self->waiter,
			"this cluster has no devssh plugin, so only its time limit stops %s; scancel it when you are done",
			name);
	else if (text && site_lists_container_first() && directives_idle_is_in_container(text))
		waiter_note(
			self->waiter,
			"this cluster lists devssh after Pyxis, so only its time limit stops %s; for an idle stop, give the container to an srun, and --devssh-idle to sbatch",
			name);
	else if (idle && strcmp(idle, "never") == 0)
		waiter_note(self->waiter,
			    "its script has --devssh-idle=never, so only its time limit stops %s",
			    name);
	else
		waiter_note(self->waiter, "%s stops once it has been idle for %s (--devssh-idle)",
			    name, idle ? idle : SAVED_IDLE);
}

/*
 * The site's sbatch may have sent the last job to another cluster, which alone knows if it has
 * ended. There is no way back from that cluster, so it is asked only by an attempt that may not
 * submit.
 */
static bool look_where_it_went(const struct submission *self)
{
	const struct submit_request *request = self->request;
	AUTO_FREE char *cluster = attempts_cluster(request->attempts);

	if (!cluster || !request->attempts->are_recent ||
	    strcasecmp(cluster, request->cluster->name) == 0)
		return true;
	return cluster_switch(request->cluster, cluster, &self->outcome->message) == 0 &&
	       look(self);
}

static bool submit(struct submission *self, struct specifier *job)
{
	const struct submit_request *request = self->request;
	uint32_t id = 0;

	if (site_check_denial(&self->outcome->message) < 0)
		return false;
	if (request->attempts && !look_where_it_went(self))
		return false;
	if (self->outcome->oldest)
		return true;
	if (request->attempts &&
	    !attempts_allow_start(request->attempts, self->outcome, self->name.text))
		return false;
	/* A saved script starts in the home, as it does by ssh, wherever the command was typed. */
	if (request->is_saved && chdir(self->owner.home) < 0) {
		error_set(&self->outcome->message,
			  "cannot enter %.200s: %s; ask the admin about your home",
			  self->owner.home, strerror(errno));
		return false;
	}
	if (!run_sbatch(self, &id))
		return false;
	/* Note the job before the lock is freed: the next caller may find that it has failed. */
	if (request->attempts)
		attempts_note_job(request->attempts, request->cluster->name);
	fd_close(&self->lock);
	if (id != 0)
		waiter_note(self->waiter, "submitted job %u", id);

	const bool has_answer = id == 0 || look(self);

	if (request->is_saved)
		tell_what_stops_it(self);
	if (id == 0 || !has_answer)
		return has_answer;
	if (self->outcome->oldest && self->outcome->oldest < id) {
		withdraw(self, id);
		id = self->outcome->oldest;
	}
	specifier_set_id(job, id);
	return true;
}

/* With places after a saved script's name, the whole may also be the name of another job. */
static bool take_saved_name(struct submission *self, struct specifier *job)
{
	const struct specifier *saved = &self->request->saved_job;

	if (strcasecmp(job->text, saved->text) != 0) {
		if (!look(self))
			return false;
		if (self->outcome->oldest)
			return true;
	}
	self->name = *job = *saved;
	return true;
}

bool submit_if_absent(struct outcome *outcome, struct specifier *job,
		      const struct submit_request *request, struct waiter *waiter)
{
	struct submission self = {
		.name = *job, .request = request, .waiter = waiter, .outcome = outcome, .lock = -1
	};

	outcome->status = STATUS_FAILED;

	const bool live = owner_look_up(&self.owner, &outcome->message) == 0 &&
			  (!request->is_saved || take_saved_name(&self, job)) &&
			  wait_for_turn(&self) && (outcome->oldest || submit(&self, job));

	fd_close(&self.lock);
	if (live && request->attempts)
		attempts_note(request->attempts);
	return live;
}
