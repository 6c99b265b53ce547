#include "step_budget.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/slurm/cluster.h"
#include "common/slurm/guard.h"
#include "common/slurm/step_count.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/memory.h"

/* With this many steps left, callers need not take turns: so many are never asked for at once. */
#define PLENTY_OF_STEPS 1000

/* Returns -1 if a stranger has the name, or if the turn does not come. */
static int await_turn(uint32_t job)
{
	AUTO_FREE char *name = memory_format("devssh-steps-%u-%u", getuid(), job);
	const int64_t deadline = clock_now() + LAUNCHER_ANSWER_MS;

	for (int refusals = 0; refusals < 2 && clock_now() < deadline;) {
		const int turn = local_listen(name, SOCK_STREAM);

		if (turn >= 0 || errno != EADDRINUSE)
			return turn;

		/* The holder never accepts, so the connection lasts until it closes the socket. */
		AUTO_CLOSE int holder = local_connect(name, SOCK_STREAM, NULL);

		refusals = holder < 0 ? refusals + 1 : 0;
		if (holder >= 0)
			fd_wait(holder, POLLIN, deadline);
	}
	return -1;
}

int step_budget_take(int *turn, const struct launcher_request *request, const struct job *job,
		     struct error *err)
{
	const uint32_t limit = cluster_step_limit();
	const uint32_t allowed = request->long_lived ? limit - limit / 4 : limit / 2;
	AUTO_CLOSE int taken = -1;
	uint32_t used;

	if (step_count_used(&used, job, err) < 0)
		return guard_explain(err);
	if (used < allowed && limit - used < PLENTY_OF_STEPS) {
		/* The parts of a heterogeneous job share their steps' numbers. */
		taken = await_turn(job->het_id ? job->het_id : job->id);
		if (step_count_used(&used, job, err) < 0)
			return guard_explain(err);
	}
	if (used >= allowed) {
		error_set(
			err,
			"job %s has used %u of the %u steps that MaxStepCount allows, and the rest are left to the job",
			job_label(job).text, used, limit);
		return error_add_remedy(err, "submit it with --devssh to get in without a step");
	}
	*turn = fd_take(&taken);
	return 0;
}
