#include "spank/server/container/choose_target.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/slurm/step.h"
#include "common/util/clock.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "spank/ipc/lend.h"
#include "spank/server/base/cgroup.h"
#include "spank/server/container/debugger.h"
#include "spank/server/container/files.h"
#include "spank/server/container/find.h"
#include "spank/server/container/ranks.h"
#include "spank/server/container/snapshot.h"

#define LOOK_EVERY_MS 50

static void land_at_task(struct target *target, const struct server *server)
{
	const struct target *task = &server->task.target;

	target->facts = task->facts;
	target->facts.step = server->step;
	for (int i = 0; i < TARGET_FD_COUNT; i++)
		target->fds[i] = task->fds[i] < 0 ? -1 : fcntl(task->fds[i], F_DUPFD_CLOEXEC, 0);
}

/* Where the task stood before it entered its container, which is where we stand. */
static void land_outside_task(struct target *target, const struct server *server)
{
	const struct target_facts *task = &server->task.target.facts;

	if (snapshot_place(target, getpid()) < 0)
		error_set(&target->facts.refusal, "cannot read /proc: %s", strerror(errno));
	memcpy(target->facts.limits, task->limits, sizeof(task->limits));
	target->facts.umask = task->umask;
	target->facts.step = server->step;
	target->fds[TARGET_ENVIRONMENT] = fcntl(server->task.job_environment, F_DUPFD_CLOEXEC, 0);
}

static void land_beside(struct target *target, const struct server *server,
			const struct job_process *member, bool ends_with_it)
{
	const pid_t pid = member->process.pid;
	AUTO_LIST struct list environment = { 0 };

	if (snapshot_place(target, pid) < 0) {
		if (errno == EACCES)
			snapshot_refuse_hidden(target);
		else
			error_set(&target->facts.refusal,
				  "cannot join step %s, which may just have ended (%s); try again",
				  step_text(member->step).text, strerror(errno));
		return;
	}
	if (!snapshot_environment(&environment, pid)) {
		list_read(&environment, server->task.job_environment);
		snapshot_image_environment(&environment, target);
	}
	target->fds[TARGET_ENVIRONMENT] = list_write(environment.items);
	snapshot_name_program(target, &member->process);
	target->facts.step = member->step;
	target->facts.ends_with_it = ends_with_it;
}

static void land_on_host(struct target *target, const struct server *server,
			 const struct found *found)
{
	/* An attach step has only the login node's environment; any other step's is better. */
	if (server->attach && found->on_host.process.pid)
		land_beside(target, server, &found->on_host, false);
	else if (server->task.target.facts.in_container || *server->task.target.facts.refusal.text)
		land_outside_task(target, server);
	else
		land_at_task(target, server);
}

static void refuse_to_guess(struct error *refusal, const struct server *server,
			    const struct found *found)
{
	const uint32_t first = found->containers[0].step;

	error_set(refusal, "job %u has several containers on %s:", server->job, server->node);
	for (size_t i = 0; i < found->count; i++)
		error_set(refusal, "%s step %s (%s)%s", refusal->text,
			  step_text(found->containers[i].step).text,
			  found->containers[i].process.name, i + 1 < found->count ? "," : ";");
	error_set(refusal,
		  "%s choose one with its name, as in %u.%s%s.%s, or none, with %u.host.%s",
		  refusal->text, server->job, step_is_named(first) ? "" : "step",
		  step_text(first).text, server->cluster.name, server->job, server->cluster.name);
}

static struct found find_patiently(const struct server *server, struct purpose purpose,
				   int64_t wait_ms)
{
	const int64_t deadline = clock_now() + wait_ms;

	for (;; clock_sleep(LOOK_EVERY_MS)) {
		const struct found found = find_containers(server, purpose);

		if (purpose.kind == PURPOSE_HOST || found.count > 0 || !found.unknown.process.pid ||
		    clock_now() >= deadline)
			return found;
	}
}

static void land_by_search(struct target *target, const struct server *server,
			   struct purpose purpose, int64_t wait_ms)
{
	const struct found found = find_patiently(server, purpose, wait_ms);
	struct error *refusal = &target->facts.refusal;

	if (purpose.kind != PURPOSE_HOST && found.count == 1)
		land_beside(target, server, found.containers, true);
	else if (purpose.kind != PURPOSE_HOST && found.count > 1)
		refuse_to_guess(refusal, server, &found);
	else if (purpose.kind != PURPOSE_HOST && found.unknown.process.pid)
		error_set(
			refusal,
			"step %s of job %u is still starting its container, or has one that cannot be seen (%s); try again soon, " OR_THE_HOST,
			step_text(found.unknown.step).text, server->job,
			found.unknown.is_hidden ? "/proc hides a process" :
						  found.unknown.process.name);
	else if (purpose.kind != PURPOSE_STEP || purpose.step == server->step)
		land_on_host(target, server, &found);
	else if (found.on_host.process.pid)
		land_beside(target, server, &found.on_host, true);
	else
		error_set(
			refusal,
			"step %s of job %u does not run on %s; squeue --steps shows where it does, and JOB.NODE goes there",
			step_text(purpose.step).text, server->job, server->node);
}

static bool wants_own_container(const struct server *server, struct purpose purpose)
{
	const struct target_facts *task = &server->task.target.facts;

	return (task->in_container || *task->refusal.text) &&
	       (purpose.kind == PURPOSE_SSH ||
		(purpose.kind == PURPOSE_STEP && purpose.step == server->step));
}

static void land_beside_rank(struct target *target, const struct server *server,
			     const struct job_process *rank)
{
	struct job_process program;

	if (ranks_find_program(&program, rank, &target->facts.refusal) == 0)
		land_beside(target, server, &program, true);
}

static void land_by_rank(struct target *target, const struct server *server, struct purpose purpose)
{
	if (server->is_holding && purpose.step == server->step &&
	    purpose.rank == server->task.number) {
		land_at_task(target, server);
		return;
	}

	AUTO_RANKS struct ranks ranks = ranks_list(server, purpose.step);

	for (size_t i = 0; i < ranks.count; i++) {
		if (ranks.items[i].rank == purpose.rank) {
			land_beside_rank(target, server, &ranks.items[i].member);
			return;
		}
	}
	error_set(&target->facts.refusal,
		  "rank %u of job %u no longer runs on %s; devssh ps shows those that do",
		  purpose.rank, server->job, server->node);
}

struct session_directory choose_target_directory(const struct target *target,
						 const struct server *server)
{
	/* With the node, since several may have the same /tmp. */
	AUTO_FREE char *place = memory_format(
		"%s %s %u", server->cluster.name, server->node,
		target->facts.in_container ? files_mount_id(target->fds[TARGET_ROOT]) : 0);

	return session_directory_name(server->job, place);
}

static void complete(struct target *target, const struct server *server, uint32_t rank)
{
	struct target_facts *facts = &target->facts;
	char of_rank[32] = "";

	if (rank != RANK_NONE)
		snprintf(of_rank, sizeof(of_rank), " rank %u,", rank);
	target->fds[TARGET_TOOLS] = open(LEND_DIRECTORY, O_PATH | O_CLOEXEC);
	target->fds[TARGET_MEMORY] = cgroup_open_memory_events();
	facts->shared = choose_target_directory(target, server);
	facts->may_trace = debugger_gets_capability(server, target);
	facts->slurm_commands = server->settings.slurm_commands;
	text_copy(facts->home, sizeof(facts->home), server->owner.home);
	text_copy(facts->shell, sizeof(facts->shell), server->owner.shell);
	snprintf(facts->place, sizeof(facts->place), "job %u, step %s,%s %s %s", server->job,
		 step_text(facts->step).text, of_rank,
		 facts->in_container ? "in its container on" : "on the host", server->node);
}

void choose_target(struct target *target, const struct server *server, struct purpose purpose,
		   int64_t wait_ms)
{
	target_init(target);
	if (purpose.kind == PURPOSE_RANK)
		land_by_rank(target, server, purpose);
	else if (wants_own_container(server, purpose))
		land_at_task(target, server);
	else
		land_by_search(target, server, purpose, wait_ms);
	complete(target, server, purpose.kind == PURPOSE_RANK ? purpose.rank : RANK_NONE);
}

void choose_target_of_rank(struct target *target, const struct server *server,
			   const struct ranked_process *rank)
{
	target_init(target);
	land_beside_rank(target, server, &rank->member);
	complete(target, server, rank->rank);
}
