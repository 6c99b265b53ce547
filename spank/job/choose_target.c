#include "choose_target.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/proto/lend.h"
#include "common/slurm/gpus.h"
#include "common/slurm/step.h"
#include "common/util/clock.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "debugger.h"
#include "spank/job/container/evidence.h"
#include "spank/job/container/find.h"
#include "spank/job/process/files.h"
#include "spank/job/process/snapshot.h"
#include "spank/job/ranks/ranks.h"
#include "spank/session/session_directory.h"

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
	if (!snapshot_settled_environment(&environment, &member->process)) {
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

static void refuse_for_now(struct target_facts *facts, const struct server *server,
			   const struct found *found, const char *reason)
{
	struct error *refusal = &facts->refusal;
	const char *cluster = server->cluster.name;

	if (*reason)
		error_set(refusal, "job %u uses a container (%s), but none runs on %s now",
			  server->job, reason, server->node);
	else
		error_set(refusal, "job %u has no container on %s now", server->job, server->node);
	error_set(refusal,
		  "%s; try again once one does, or add --wait, or name its node, " OR_THE_HOST
		  " (the places there now are %u.host.%s",
		  refusal->text, server->job, cluster);
	for (size_t i = 0; i < found->step_count; i++)
		error_set(refusal, "%s, %u.%s%s.%s", refusal->text, server->job,
			  step_is_named(found->steps[i]) ? "" : "step",
			  step_text(found->steps[i]).text, cluster);
	error_set(refusal, "%s)", refusal->text);
	/* A script that is held has failed, and will start nothing more. */
	facts->may_come = !server->is_holding;
}

static void refuse_unknown(struct target_facts *facts, const struct server *server,
			   const struct job_process *unknown)
{
	error_set(
		&facts->refusal,
		"step %s of job %u is still starting its container, or has one that cannot be seen (%s); try again soon, " OR_THE_HOST,
		step_text(unknown->step).text, server->job,
		unknown->is_hidden ? "/proc hides a process" : unknown->process.name);
	facts->may_come = true;
}

/* For a plain name, with no container in sight. */
static void land_by_evidence(struct target *target, const struct server *server,
			     const struct found *found, bool needs_container)
{
	const struct evidence evidence = evidence_so_far(server);

	if (needs_container || *evidence.reason) {
		refuse_for_now(&target->facts, server, found, evidence.reason);
	} else if (evidence.is_complete) {
		land_on_host(target, server, found);
	} else {
		error_set(
			&target->facts.refusal,
			"the Slurm controller has not told whether job %u uses a container; try again once scontrol ping finds it up, " OR_THE_HOST,
			server->job);
		target->facts.may_come = true;
	}
}

static void land_in_host_step(struct target *target, const struct server *server,
			      const struct found *found, uint32_t step)
{
	if (step == server->step && !server->attach) {
		land_on_host(target, server, found);
	} else if (found->on_host.process.pid) {
		land_beside(target, server, &found->on_host, true);
	} else {
		error_set(
			&target->facts.refusal,
			"step %s of job %u does not run on %s; squeue --steps shows where it does, and JOB.NODE goes there",
			step_text(step).text, server->job, server->node);
		/* The controller lists a step before the node has started it. */
		target->facts.may_come = true;
	}
}

static void land_by_search(struct target *target, const struct server *server,
			   struct purpose purpose)
{
	const struct found found = find_containers(server, purpose);

	/* A look at one step also sees what a session has started, which is not the job's doing. */
	if (purpose.kind != PURPOSE_STEP) {
		evidence_add_variable(server, found.variable);
		if (found.count > 0 || found.has_srun_for_container)
			evidence_add_container(server);
	}
	if (purpose.kind == PURPOSE_HOST)
		land_on_host(target, server, &found);
	else if (found.count == 1)
		land_beside(target, server, found.containers, true);
	else if (found.count > 1)
		refuse_to_guess(&target->facts.refusal, server, &found);
	else if (found.unknown.process.pid)
		refuse_unknown(&target->facts, server, &found.unknown);
	else if (purpose.kind == PURPOSE_STEP)
		land_in_host_step(target, server, &found, purpose.step);
	else
		land_by_evidence(target, server, &found, purpose.needs_container);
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
	else
		target->facts.may_come = true;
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
	AUTO_LIST struct list environment = { 0 };

	list_read(&environment, target->fds[TARGET_ENVIRONMENT]);

	const struct gpus_text gpus = gpus_label(&environment);
	/*
	 * With the node, since several may have the same /tmp; and with the GPUs, since a pane has
	 * those of its tmux server.
	 */
	AUTO_FREE char *place = memory_format(
		"%s %s %u%s%s", server->cluster.name, server->node,
		target->facts.in_container ? files_mount_id(target->fds[TARGET_ROOT]) : 0,
		*gpus.text ? " " : "", gpus.text);

	return session_directory_name(server->job, place);
}

static void complete(struct target *target, const struct server *server, uint32_t rank)
{
	struct target_facts *facts = &target->facts;
	char of_rank[32] = "";

	if (rank != RANK_NONE)
		snprintf(of_rank, sizeof(of_rank), " rank %u,", rank);
	target->fds[TARGET_TOOLS] = open(LEND_DIRECTORY, O_PATH | O_CLOEXEC);
	facts->shared = choose_target_directory(target, server);
	facts->may_trace = debugger_gets_capability(server, target);
	facts->idle_seconds = server->idle;
	facts->slurm_commands = server->settings.slurm_commands;
	text_copy(facts->home, sizeof(facts->home), server->owner.home);
	text_copy(facts->shell, sizeof(facts->shell), server->owner.shell);
	snprintf(facts->place, sizeof(facts->place), "job %u, step %s,%s %s %s", server->job,
		 step_text(facts->step).text, of_rank,
		 facts->in_container ? "in its container on" : "on the host", server->node);
}

static void land(struct target *target, const struct server *server, struct purpose purpose)
{
	struct target_facts *facts = &target->facts;

	if (purpose.kind == PURPOSE_SSH && evidence_gather(server).place == SAID_HOST &&
	    !purpose.needs_container)
		purpose.kind = PURPOSE_HOST;
	if (purpose.kind == PURPOSE_RANK)
		land_by_rank(target, server, purpose);
	else if (wants_own_container(server, purpose))
		land_at_task(target, server);
	else
		land_by_search(target, server, purpose);
	if (!purpose.needs_container || facts->in_container || *facts->refusal.text)
		return;
	error_set(
		&facts->refusal,
		"step %s of job %u has no container on %s now; try again once it has, or leave \"container\" out of the name",
		step_text(facts->step).text, server->job, server->node);
	facts->may_come = true;
}

/* Pauses and clears the target, if its place may yet come in time. */
static bool should_look_again(struct target *target, int64_t deadline)
{
	if (!target->facts.may_come || clock_now() >= deadline)
		return false;
	target_close(target);
	target_init(target);
	clock_sleep(LOOK_EVERY_MS);
	return true;
}

void choose_target(struct target *target, const struct server *server, struct purpose purpose,
		   int64_t wait_ms)
{
	const int64_t deadline = clock_now() + wait_ms;

	target_init(target);
	do
		land(target, server, purpose);
	while (should_look_again(target, deadline));
	complete(target, server, purpose.kind == PURPOSE_RANK ? purpose.rank : RANK_NONE);
}

void choose_target_of_rank(struct target *target, const struct server *server,
			   const struct ranked_process *rank)
{
	const int64_t deadline = clock_now() + CHOOSE_TARGET_WAIT_MS;

	target_init(target);
	do
		land_beside_rank(target, server, &rank->member);
	while (should_look_again(target, deadline));
	complete(target, server, rank->rank);
}
