#include "startup.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "common/proto/launch.h"
#include "common/site/site.h"
#include "common/slurm/step.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/variables.h"
#include "publish.h"
#include "spank/job/container/evidence.h"
#include "spank/job/ranks/program_search.h"
#include "spank/server/base/log.h"
#include "spank/server/connection/keys.h"
#include "spank/server/connection/sshd.h"
#include "task.h"

#define SLOW_START_MS 1000 /* a task that takes longer to exec is published as starting */
#define REFUSALS_MAX 3
#define SECOND_LOOK_MS 1000

/* The worker's message, which comes with the server's `sshd_files`. */
struct prepared {
	struct cluster cluster;
	uint32_t probe_seconds;
};

/* The server accepts nobody meanwhile. */
static int check_partition_patiently(const struct server *server, struct error *err)
{
	for (int64_t pause = 0;
	     site_check_partition(&server->job.settings, server->job.id, err) < 0;
	     clock_sleep(pause)) {
		if (err->code != ERROR_NO_CONTROLLER)
			return -1;
		if (pause == 0)
			log_to_job("%s; trying again until it answers", error_cause(*err).text);
		pause = clock_back_off(pause, RETRY_LONGEST_MS);
	}
	return 0;
}

static int prepare(struct server *server, int channel, struct error *err)
{
	cluster_open(&server->job.cluster);
	if (check_partition_patiently(server, err) < 0 || sshd_prepare(server, err) < 0)
		return -1;

	const struct prepared prepared = { server->job.cluster, server->probe_seconds };

	if (local_send(channel, &prepared, sizeof(prepared), server->sshd_files, SSHD_FILE_COUNT) <
	    0)
		return error_set(err, "cannot reach devsshd: %s", strerror(errno));
	return 0;
}

void startup_receive(struct startup *startup, struct server *server)
{
	struct prepared prepared;

	if (local_receive(startup->worker.channel, &prepared, sizeof(prepared), server->sshd_files,
			  SSHD_FILE_COUNT) < 0) {
		fd_close(&startup->worker.channel);
		return;
	}
	server->job.cluster = prepared.cluster;
	server->probe_seconds = prepared.probe_seconds;
	server->is_prepared = true;
}

static enum publish_result publish_patiently(const struct server *server, struct job_label *label,
					     struct error *err)
{
	int refusals = 0;
	bool warned = false;

	for (int64_t pause = RETRY_FIRST_MS;; pause = clock_back_off(pause, RETRY_LONGEST_MS)) {
		const enum publish_result result = publish_tag(server, false, label, err);

		if (result == PUBLISH_DONE || result == PUBLISH_OUTRANKED ||
		    (result == PUBLISH_REFUSED && ++refusals == REFUSALS_MAX))
			return result;
		if (result == PUBLISH_UNREACHED && !warned) {
			log_to_job(
				"cannot publish the port yet (%s); trying again until the controller answers",
				err->text);
			warned = true;
		}
		clock_sleep(pause);
	}
}

/* One server is enough for an salloc, however many steps it runs. */
static bool is_spare(const struct server *server, enum publish_result result)
{
	return result == PUBLISH_OUTRANKED && server->inherited;
}

static bool publishes(const struct server *server)
{
	return !server->job.attach && server->job.task.number == 0;
}

static void explain_host(const struct server *server, const struct job_label *label)
{
	const struct evidence evidence = evidence_so_far(&server->job);

	if (evidence.place == SAID_HOST)
		return;
	if (*evidence.reason)
		log_to_job(
			"that name leads to the job's container, once the script has started one; for the host, use %s.host.%s",
			label->text, server->job.cluster.name);
	else if (program_search_is_script(server->job.task.pid))
		log_to_job(
			"so far that is the batch script, on the host; once the script has started a container, sessions land there");
}

static int announce(struct server *server, int channel)
{
	struct job_label label;
	struct error err;
	bool in_container;

	if (prepare(server, channel, &err) < 0) {
		log_to_job("%s" LAUNCH_GOES_ON, err.text);
		return STARTUP_GAVE_UP;
	}
	if (publishes(server) && fd_wait(channel, POLLIN, clock_now() + SLOW_START_MS) < 0)
		publish_tag(server, true, &label, &err);
	/* Left unread, this message would reset the channel before the server has read what we
	 * sent. */
	if (local_receive(channel, &in_container, sizeof(in_container), NULL, 0) < 0)
		return STARTUP_GAVE_UP;
	if (in_container)
		evidence_add_container(&server->job);
	if (server->job.attach)
		publish_to_stdout(server);
	if (!publishes(server))
		return EXIT_SUCCESS;

	const enum publish_result result = publish_patiently(server, &label, &err);

	if (is_spare(server, result))
		return STARTUP_GAVE_UP;
	keys_gather((int[KEYS_OF_COUNT]){ 0 }, server, KEYS_FOR_WARNINGS);
	if (result == PUBLISH_REFUSED)
		log_to_job(
			"job %s is ready on %s:%u, but not published, as %s; only --connect can find it: ssh %s.%s",
			label.text, server->job.node, server->port, err.text, label.text,
			server->job.cluster.name);
	else
		log_to_job("job %s is ready on %s:%u; connect with: ssh %s.%s", label.text,
			   server->job.node, server->port, label.text, server->job.cluster.name);
	if (server->job.step == STEP_BATCH && !in_container)
		explain_host(server, &label);
	if (result == PUBLISH_REFUSED || !(server->inherited || step_is_newer(server->job.step, 0)))
		return EXIT_SUCCESS;
	/* A step that started at the same moment may have written over the tag. */
	clock_sleep(SECOND_LOOK_MS);
	return is_spare(server, publish_tag(server, false, &label, &err)) ? STARTUP_GAVE_UP :
									    EXIT_SUCCESS;
}

int startup_start(struct startup *startup, struct server *server, struct error *err)
{
	const int kept[] = { server->job_stdout, log_descriptor(), server->job.environment };

	if (worker_start(&startup->worker, "devssh-announce", kept, COUNT_OF(kept)) == 0) {
		/* The worker must not outlive the server, and publish a port that is closed. */
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		setpgid(0, 0);
		_exit(announce(server, startup->worker.channel));
	}
	return startup->worker.pid < 0 ? error_set(err, "cannot fork: %s", strerror(errno)) : 0;
}

void startup_tell_task_began(const struct startup *startup, bool in_container)
{
	local_send(startup->worker.channel, &in_container, sizeof(in_container), NULL, 0);
}

/* For a later change to the tag. Returns true in the worker. */
static bool start_publisher(struct worker *publisher, struct server *server)
{
	publisher->pid = worker_start(NULL, "devssh-announce", &server->job.environment, 1);
	if (publisher->pid == 0)
		cluster_open(&server->job.cluster);
	return publisher->pid == 0;
}

int64_t startup_restore_tag(struct startup *startup, struct server *server)
{
	struct job_label label;
	struct error err;

	if (!startup->tag_is_doubted || !publishes(server) || startup->worker.pid > 0 ||
	    worker_runs(&startup->publisher))
		return NEVER;
	if (clock_now() < startup->next_restore)
		return startup->next_restore;
	startup->tag_is_doubted = false;
	startup->next_restore = clock_now() + CONTROLLER_PAUSE_MS;
	if (start_publisher(&startup->publisher, server)) {
		publish_tag(server, false, &label, &err);
		_exit(EXIT_SUCCESS);
	}
	return NEVER;
}

/*
 * When the job ends with its server, the tag may stay, since no resolver believes it. Step 0 is the
 * whole of an srun's job, unless a batch script runs it; sbatch sets ENVIRONMENT.
 */
static bool ends_with_job(const struct server *server)
{
	AUTO_LIST struct list environment = { 0 };

	list_read(&environment, server->job.environment);
	return task_has_ended(&server->job.task) && publishes(server) &&
	       (step_is_named(server->job.step) || (server->job.step == 0 && !server->inherited &&
						    !variables_get(&environment, "ENVIRONMENT")));
}

void startup_withdraw(struct startup *startup, struct server *server, int64_t last_login)
{
	const int64_t seconds_ago = (clock_now() - last_login) / 1000;

	/* Kill the start-up worker's process group, which may hold sshd -T or ssh-keygen. */
	if (startup->worker.pid > 0 && kill(-startup->worker.pid, SIGKILL) < 0)
		kill(startup->worker.pid, SIGKILL);
	worker_stop(&startup->publisher);
	if (!server->is_prepared || ends_with_job(server) || (!publishes(server) && !last_login))
		return;
	if (start_publisher(&startup->publisher, server)) {
		publish_withdraw(server, last_login ? (uint32_t)(time(NULL) - seconds_ago) : 0);
		_exit(EXIT_SUCCESS);
	}
}
