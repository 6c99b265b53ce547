#include "runner_choice.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/proto/runner.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/text.h"
#include "session_step.h"
#include "spank/job/gpus/gpus.h"
#include "spank/job/process/children.h"
#include "spank/job/process/processes.h"
#include "spank/session/runner/runner.h"

#define REPLY_MS 10000

/* What a runner has said of itself. */
struct offer {
	int channel, memory_events;
	bool has_those_gpus, has_our_mounts;
};

static void close_offer(struct offer *offer)
{
	fd_close(&offer->channel);
	fd_close(&offer->memory_events);
}

static struct runner_setup setup_for(const struct server *server, const struct target *target)
{
	struct runner_setup setup = { .job = server->job.id,
				      .owner = server->job.owner,
				      .cluster = server->job.cluster,
				      .directory = server->job.directory,
				      .slurm_commands = server->job.settings.slurm_commands,
				      .ptrace = server->job.settings.ptrace,
				      .may_trace = target->facts.may_trace,
				      .gpus = gpus_of_target(&server->job, target) };

	text_copy(setup.node, sizeof(setup.node), server->job.node);
	return setup;
}

/* Takes `channel`, which may be -1. The offer's own is -1 if no reply came. */
static struct offer set_up(int channel, const struct runner_setup *setup,
			   const struct server *server)
{
	const int sent[RUNNER_SETUP_FD_COUNT] = { server->job.library, server->job.environment };
	AUTO_CLOSE int owned = channel;
	int fds[RUNNER_REPLY_FD_COUNT];
	struct runner_reply reply;

	if (local_send(channel, setup, sizeof(*setup), sent, RUNNER_SETUP_FD_COUNT) < 0 ||
	    fd_wait(channel, POLLIN, clock_now() + REPLY_MS) < 0 ||
	    local_receive(channel, &reply, sizeof(reply), fds, RUNNER_REPLY_FD_COUNT) < 0)
		return (struct offer){ .channel = -1, .memory_events = -1 };

	AUTO_CLOSE int its_mounts = fds[RUNNER_MOUNTS];
	AUTO_CLOSE int our_mounts = process_open(getpid(), "ns/mnt", O_RDONLY);

	return (struct offer){ .channel = fd_take(&owned),
			       .memory_events = fds[RUNNER_MEMORY_EVENTS],
			       .has_those_gpus = reply.has_those_gpus,
			       .has_our_mounts = fd_is_same_file(its_mounts, our_mounts) };
}

/* Its channel is -1, with the cause in `err`, unless the step will do. */
static struct offer offer_of_step(const struct runner_setup *setup, const struct server *server,
				  const struct target *target, struct error *err)
{
	const int channel = session_step_connect(server, setup->gpus, err);

	if (channel < 0)
		return (struct offer){ .channel = -1, .memory_events = -1 };

	struct offer offer = set_up(channel, setup, server);

	if (offer.channel < 0)
		error_set(err, "the step does not answer, or devssh was upgraded under the job");
	else if (!offer.has_those_gpus && gpus_are_ours(&server->job, setup->gpus))
		error_set(err, "Slurm gives no step with just the task's GPUs");
	/* No user can join a mount namespace that the site has made, as for a private /tmp. */
	else if (!offer.has_our_mounts && !target->facts.in_container)
		error_set(err, "this site gives each step its own mounts");
	else
		return offer;
	close_offer(&offer);
	return offer;
}

static struct offer offer_of_child(const struct runner_setup *setup, const struct server *server)
{
	struct worker child;

	if (children_fork(&child, "devssh-run", NULL, 0) == 0) {
		runner_serve(child.channel);
		_exit(EXIT_SUCCESS);
	}
	return set_up(child.channel, setup, server);
}

int runner_choice_start(struct runner *runner, const struct server *server,
			const struct target *target, struct error *err)
{
	const struct runner_setup setup = setup_for(server, target);
	struct offer offer = { .channel = -1 };
	struct error cause = { 0 };

	/* An attach step is no task's already. */
	if (!server->job.attach || !gpus_are_ours(&server->job, setup.gpus))
		offer = offer_of_step(&setup, server, target, &cause);
	*runner = (struct runner){ .channel = -1, .memory_events = -1 };
	if (offer.channel < 0 && !server->job.attach)
		error_set(
			&runner->no_own_step,
			"sessions have no step of their own (%.300s), so one that runs out of memory makes Slurm record the task's step as OUT_OF_MEMORY, and may end it; use little memory here, or srun --overlap for more",
			error_cause(cause).text);
	if (offer.channel < 0)
		offer = offer_of_child(&setup, server);
	if (offer.channel < 0)
		return error_set(err, "cannot start the sessions' runner: %s; try again",
				 strerror(errno));
	runner->channel = offer.channel;
	runner->memory_events = offer.memory_events;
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
	fd_close(&runner.channel);
	fd_close(&runner.memory_events);
}
