#include "launcher.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/site/site.h"
#include "common/slurm/cluster.h"
#include "common/slurm/command.h"
#include "common/slurm/complaint.h"
#include "common/slurm/guard.h"
#include "common/stream/line.h"
#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/words.h"
#include "slurmd_check.h"
#include "srun_command.h"
#include "srun_parent.h"
#include "step_budget.h"

#define SEE_NODE "see sinfo for the node's state, and try again"

/* Before 22.05, --overlap lets a step share CPUs, but the job's later steps wait for what it took. */
static bool steps_can_share(void)
{
	return cluster_is_since(22, 5);
}

/* Where steps cannot share, ours takes the job's CPUs and GPUs only if no other will wait. */
static bool must_take_nothing(const struct launcher_request *request, const struct job *job)
{
	const bool has_script = *job->batch_node;
	AUTO_STEPS struct steps steps = { 0 };
	struct error unused;

	if (request->gpus == LAUNCHER_NO_GPUS || (request->long_lived && has_script) ||
	    cluster_load_steps(&steps, job->id, &unused) < 0)
		return true;
	for (size_t i = 0; i < steps.count; i++)
		if (!step_is_named(steps.items[i].id) && !(steps.items[i].is_ours && has_script))
			return true;
	return false;
}

static struct srun_command make_command(const struct launcher_request *request,
					const struct job *job)
{
	const struct gres on_node = cluster_gres_on(job, request->nodes);
	AUTO_LIST struct list nodes = { 0 };
	struct srun_facts facts = {
		.job = job,
		.node_count = cluster_count_nodes(request->nodes),
		.gpus_on_node = on_node.gpus,
		.must_take_nothing = !steps_can_share() && must_take_nothing(request, job),
		.knows_oom_kill_step = cluster_is_since(24, 11),
		.environment = environ,
	};

	cluster_list_nodes(&nodes, job->nodes);
	for (size_t i = 0; i < nodes.count; i++) {
		const struct gres gres = cluster_gres_on(job, nodes.items[i]);

		srun_facts_add_node(&facts, &gres);
	}
	return srun_command_make(request, &facts);
}

static int run_srun(struct launcher *launcher, const struct srun_command *command, bool long_lived,
		    struct error *err)
{
	AUTO_FREE char *program = command_find("srun");
	AUTO_CLOSE int errors = fd_from_bytes("", 0);
	struct worker parent;
	int pair[2];

	if (!program) {
		error_set(err, "cannot run srun: %s", strerror(ENOENT));
		return error_add_remedy(
			err,
			"print the stanza again with --ssh-config, in a shell that has Slurm's commands");
	}
	if (errors < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
		return error_set(err, "cannot prepare to run srun: %s", strerror(errno));

	AUTO_CLOSE int ours = pair[0];
	AUTO_CLOSE int theirs = pair[1];
	const struct child srun = { .argv = command->argv.items,
				    .environment = command->environment.items,
				    .fds = { theirs, theirs, errors },
				    .fd_count = 3,
				    .own_session = true,
				    .program = program };

	if (srun_parent_start(&parent, &srun, ours, long_lived) < 0)
		return error_set(err, "cannot run srun: %s", strerror(errno));
	*launcher = (struct launcher){ .parent = parent,
				       .stream = fd_take(&ours),
				       .errors = fd_take(&errors),
				       .is_to_outlive_srun = long_lived };
	return 0;
}

static int start_on_all(struct launcher *launcher, const struct launcher_request *request,
			struct error *err)
{
	AUTO_JOBS struct jobs jobs = { 0 };
	AUTO_CLOSE int turn = -1;

	if (!steps_can_share() && strcmp(request->name, SESSION_STEP_NAME) == 0)
		return error_set(err, "before Slurm 22.05, the job's own steps would wait for it");
	if (cluster_load_job_detail(&jobs, request->job, err) < 0)
		return guard_explain(err);
	if (jobs.count == 0 || cluster_count_nodes(jobs.items->nodes) == 0) {
		error_set(err, "job %u no longer runs", request->job);
		return error_add_remedy(err, "see squeue --me");
	}
	if (step_budget_take(&turn, request, jobs.items, err) < 0)
		return -1;

	AUTO_SRUN_COMMAND struct srun_command command = make_command(request, jobs.items);

	if (run_srun(launcher, &command, request->long_lived, err) < 0)
		return -1;
	/* Keep the turn until srun has its step, or the next caller would count that step as free. */
	if (turn >= 0)
		fd_wait(launcher->stream, POLLIN, clock_now() + CONTROLLER_BRIEF_MS);
	return 0;
}

int launcher_explain_left_out(struct error *err)
{
	error_set(err, "slurmd there is down or hangs");
	return error_add_remedy(err, SEE_NODE);
}

/* A launch that a node does not answer fails the whole step, which shows in the job's record. */
int launcher_start(struct launcher *launcher, const struct launcher_request *request,
		   struct error *err)
{
	AUTO_LIST struct list nodes = { 0 };
	AUTO_LIST struct list silent = { 0 };

	if (site_check_denial(err) < 0)
		return -1;
	cluster_list_nodes(&nodes, request->nodes);
	/* This host's slurm.conf does not have the addresses of another cluster's nodes. */
	if (!cluster_elsewhere())
		slurmd_check(&nodes, &silent, request->job, clock_now() + LAUNCHER_START_MS);
	if (silent.count == 0)
		return start_on_all(launcher, request, err);
	if (request->left_out)
		list_add_all(request->left_out, silent.items);
	if (!request->left_out || nodes.count == 0)
		return launcher_explain_left_out(err);

	AUTO_FREE char *answering = words_join(&nodes, ",");
	struct launcher_request narrowed = *request;

	narrowed.nodes = answering;
	return start_on_all(launcher, &narrowed, err);
}

/* Returns srun's exit status, or -1 if it still runs at the deadline. */
static int end(struct launcher *launcher, int64_t deadline)
{
	AUTO_CLOSE int parent = fd_take(&launcher->parent.channel);

	fd_close(&launcher->stream);
	shutdown(parent, SHUT_WR);
	return fd_wait(parent, POLLIN, deadline) == 0 ? child_wait(launcher->parent.pid) : -1;
}

void launcher_finish(struct launcher *launcher)
{
	end(launcher, clock_now() + LAUNCHER_ANSWER_MS);
	fd_close(&launcher->errors);
}

int launcher_give_up(struct launcher *launcher, struct error *err)
{
	const int status = end(launcher, clock_now() + LAST_OUTPUT_MS);

	*err = complaint_read(launcher->errors);
	fd_close(&launcher->errors);
	if (*err->text)
		return -1;
	if (status < 0) {
		error_set(err, "srun has not answered in %d s", LAUNCHER_ANSWER_MS / 1000);
		return error_add_remedy(err, SEE_NODE);
	}
	error_set(err, "srun ended with status %d and no answer", status);
	return error_add_remedy(err, "ask the admin whether the node has devssh");
}

int launcher_await(struct launcher *launcher, const char *prefix, int64_t deadline,
		   struct error *err)
{
	struct launcher_line *line = &launcher->line;

	for (bool found = false; !found;) {
		const int result =
			line_read(launcher->stream, line->text, sizeof(line->text), deadline);

		/* A line that is too long is none of ours. */
		if (result < 0 && errno != EMSGSIZE)
			return launcher_give_up(launcher, err);
		found = result == 0 && text_after(line->text, prefix);
	}
	if (launcher->is_to_outlive_srun)
		srun_parent_spare_step(launcher->parent.pid);
	return 0;
}
