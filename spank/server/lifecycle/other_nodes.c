#include "spank/server/lifecycle/last_login.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/slurm/cluster.h"
#include "common/slurm/comment_tag.h"
#include "common/slurm/job.h"
#include "common/slurm/step.h"
#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/list.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "config.h"
#include "spank/server/base/server.h"
#include "spank/server/lifecycle/other_servers.h"

#define ANSWER "devssh-last-login "

void last_login_print(uint32_t job)
{
	text_print(STDOUT_FILENO, ANSWER "%" PRId64, other_servers_last_login(job));
}

static bool may_serve_elsewhere(const struct job *job, const struct steps *steps,
				const struct server *server)
{
	for (size_t i = 0; i < steps->count; i++)
		if (steps->items[i].id != STEP_EXTERN &&
		    (job->id != server->job || strcmp(steps->items[i].nodes, server->node) != 0))
			return true;
	return false;
}

/* Through Slurm, which reaches every node whatever the comment and the firewall say. */
static int64_t ask_by_step(const struct job *job, struct error *err)
{
	static char *const fixed[] = { "--overlap",
				       "--mem=0",
				       "--gres=none",
				       "--immediate=10",
				       "--ntasks-per-node=1",
				       "--cpu-bind=none",
				       "--mpi=none",
				       "--chdir=/",

				       NULL };
	const size_t nodes = cluster_count_nodes(job->nodes);
	AUTO_LIST struct list argv = { 0 };
	int64_t ago = NEVER;
	size_t answers = 0;

	list_add(&argv, SLURM_BINDIR "/srun");
	list_add_all(&argv, fixed);
	list_add(&argv, "--job-name=" IDLE_STEP_NAME);
	list_add(&argv, "--jobid=%u", job->het_id ? job->het_id : job->id);
	if (job->het_id)
		list_add(&argv, "--het-group=%u", job->het_offset);
	job_add_booking(&argv, &job->booking);
	list_add(&argv, "--nodes=%zu", nodes);
	list_add(&argv, "--ntasks=%zu", nodes);
	list_add(&argv, PKGLIBEXECDIR "/devsshd");
	list_add(&argv, LAST_LOGIN_OPTION "%u", job->id);

	AUTO_FREE char *output = child_output(argv.items, NULL, err);

	if (!output)
		return -1;
	for (const char *line = output; (line = strstr(line, ANSWER)); line++, answers++)
		ago = clock_earlier(ago, strtoll(line + strlen(ANSWER), NULL, 10));
	return answers == nodes ? ago : error_set(err, "not every node answered");
}

static int64_t of_running_servers(const struct job *job, const struct server *server,
				  struct error *err)
{
	AUTO_STEPS struct steps steps = { 0 };

	if (cluster_load_steps(&steps, job->id, err) < 0)
		return -1;
	if (may_serve_elsewhere(job, &steps, server))
		return ask_by_step(job, err);
	return job->id == server->job ? other_servers_last_login(job->id) : NEVER;
}

static int64_t of_ended_servers(const struct job *job)
{
	const int64_t now = time(NULL);
	struct comment_tag tag;

	if (!comment_tag_find(&tag, job->comment, job->id, job->restarts) || tag.seen == 0)
		return NEVER;
	return tag.seen < now ? (now - tag.seen) * 1000 : 0;
}

int64_t last_login_in_job(const struct server *server, struct error *err)
{
	AUTO_JOBS struct jobs own = { 0 };
	AUTO_JOBS struct jobs parts = { 0 };
	int64_t ago = NEVER;

	if (cluster_load_job(&own, server->job, err) < 0 ||
	    (own.count > 0 && own.items->het_id &&
	     cluster_load_family(&parts, own.items->het_id, err) < 0))
		return -1;

	const struct jobs *jobs = parts.count > 0 ? &parts : &own;

	for (size_t i = 0; i < jobs->count && ago > 0; i++)
		if (jobs->items[i].phase != PHASE_ENDED)
			ago = clock_earlier(clock_earlier(ago, of_running_servers(&jobs->items[i],
										  server, err)),
					    of_ended_servers(&jobs->items[i]));
	return ago;
}
