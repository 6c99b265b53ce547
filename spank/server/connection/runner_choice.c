#include "runner_choice.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/proto/runner.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/text.h"
#include "common/util/worker.h"
#include "session_step.h"
#include "spank/job/gpus/gpus.h"
#include "spank/job/process/processes.h"
#include "spank/session/runner/runner.h"

static void close_runner(struct runner *runner)
{
	fd_close(&runner->channel);
	fd_close(&runner->memory_events);
}

static struct runner_setup setup_for(const struct server *server, const struct target *target)
{
	struct runner_setup setup = { .job = server->job.id,
				      .owner = server->job.owner,
				      .cluster = server->job.cluster,
				      .slurm_commands = server->job.settings.slurm_commands,
				      .ptrace = server->job.settings.ptrace,
				      .may_trace = target->facts.may_trace,
				      .gpus = gpus_of_target(&server->job, target) };

	text_copy(setup.node, sizeof(setup.node), server->job.node);
	return setup;
}

/* Sends the setup on the runner's channel, and takes the reply. Returns its mount namespace, or -1.
 */
static int set_up(struct runner *runner, struct runner_reply *reply,
		  const struct runner_setup *setup, const struct server *server)
{
	const int sent[RUNNER_SETUP_FD_COUNT] = { server->job.library, server->job.environment };
	int fds[RUNNER_REPLY_FD_COUNT];

	if (local_send(runner->channel, setup, sizeof(*setup), sent, RUNNER_SETUP_FD_COUNT) < 0 ||
	    local_await(runner->channel, reply, sizeof(*reply), fds, RUNNER_REPLY_FD_COUNT,
			clock_now() + SERVER_ANSWER_MS) < 0) {
		close_runner(runner);
		return -1;
	}
	runner->memory_events = fds[RUNNER_MEMORY_EVENTS];
	return fds[RUNNER_MOUNTS];
}

static int start_in_step(struct runner *runner, const struct runner_setup *setup,
			 const struct server *server, const struct target *target,
			 struct error *err)
{
	struct runner_reply reply = { 0 };

	runner->channel = session_step_connect(server, setup->gpus, err);
	if (runner->channel < 0)
		return -1;

	AUTO_CLOSE int its_mounts = set_up(runner, &reply, setup, server);
	AUTO_CLOSE int our_mounts = process_open(getpid(), "ns/mnt", O_RDONLY);

	if (runner->channel < 0)
		return error_set(err,
				 "the step does not answer, or devssh was upgraded under the job");
	if (!reply.has_those_gpus && gpus_are_ours(&server->job, setup->gpus))
		return error_set(err, "Slurm gives no step with just the task's GPUs");
	/* No user can join a mount namespace that the site has made, as for a private /tmp. */
	if (!fd_is_same_file(its_mounts, our_mounts) && !target->facts.in_container)
		return error_set(err, "this site gives each step its own mounts");
	return 0;
}

int runner_choice_start(struct runner *runner, const struct server *server,
			const struct target *target, struct error *err)
{
	const struct runner_setup setup = setup_for(server, target);
	/* An attach step is apart from the job's tasks already. */
	const bool wants_step = !server->job.attach || !gpus_are_ours(&server->job, setup.gpus);
	struct error cause = { 0 };
	struct worker child;

	*runner = (struct runner){ .channel = -1, .memory_events = -1 };
	if (wants_step && start_in_step(runner, &setup, server, target, &cause) == 0)
		return 0;
	close_runner(runner);
	if (!server->job.attach)
		error_set(
			&runner->no_own_step,
			"sessions have no step of their own (%.300s), so one that runs out of memory makes Slurm record the task's step as OUT_OF_MEMORY, and may end it; use little memory here, or srun --overlap for more",
			error_cause(cause).text);
	if (worker_start(&child, "devssh-run", NULL, 0) == 0) {
		runner_serve(child.channel);
		_exit(EXIT_SUCCESS);
	}
	runner->channel = child.channel;

	int its_mounts = set_up(runner, &(struct runner_reply){ 0 }, &setup, server);

	fd_close(&its_mounts);
	if (runner->channel < 0)
		return error_set(err, "cannot start the sessions' runner: %s; try again",
				 strerror(errno));
	return 0;
}

void runner_choice_report(const struct server *server, const struct target *target, int out)
{
	struct runner runner;
	struct error err;

	if (runner_choice_start(&runner, server, target, &err) < 0)
		text_print(out, "fail %s", err.text);
	else if (*runner.no_own_step.text)
		text_print(out, "warn %s", runner.no_own_step.text);
	else
		text_print(out, "ok sessions run in a step of their own");
	close_runner(&runner);
}
