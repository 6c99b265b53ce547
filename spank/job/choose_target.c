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
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "debugger.h"
#include "spank/job/container/evidence.h"
#include "spank/job/container/find.h"
#include "spank/job/process/mounts.h"
#include "spank/job/process/snapshot.h"
#include "spank/job/ranks/held.h"
#include "spank/job/ranks/ranks.h"
#include "spank/session/session_directory.h"

static void land_at_task(struct target *target, const struct job_context *job)
{
	const struct target *task = &job->task.target;

	target->facts = task->facts;
	target->facts.step = job->step;
	for (int i = 0; i < TARGET_FD_COUNT; i++)
		target->fds[i] = task->fds[i] < 0 ? -1 : fcntl(task->fds[i], F_DUPFD_CLOEXEC, 0);
}

/* The server was forked before the task entered its container, so it stands in for the task. */
static void land_outside_task(struct target *target, const struct job_context *job)
{
	const struct target_facts *task = &job->task.target.facts;

	if (snapshot_place(target, getpid()) < 0)
		error_set(&target->facts.refusal, "cannot read /proc: %s", strerror(errno));
	memcpy(target->facts.limits, task->limits, sizeof(task->limits));
	target->facts.umask = task->umask;
	target->facts.step = job->step;
	target->fds[TARGET_ENVIRONMENT] = fcntl(job->environment, F_DUPFD_CLOEXEC, 0);
}

static void land_beside(struct target *target, const struct job_context *job,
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
	snapshot_settled_environment(&environment, &member->process);
	snapshot_keep_environment(target, &environment, job->environment);
	snapshot_name_program(target, &member->process);
	target->facts.step = member->step;
	target->facts.ends_with_it = ends_with_it;
}

static void land_on_host(struct target *target, const struct job_context *job,
			 const struct found *found)
{
	/* An attach step has only the login node's environment; any other step's is better. */
	if (job->attach && found->on_host.process.pid)
		land_beside(target, job, &found->on_host, false);
	else if (job->task.target.facts.in_container || *job->task.target.facts.refusal.text)
		land_outside_task(target, job);
	else
		land_at_task(target, job);
}

static void refuse_to_guess(struct error *refusal, const struct job_context *job,
			    const struct found *found)
{
	const uint32_t first = found->containers[0].step;

	error_set(refusal, "job %u has several containers on %s:", job->id, job->node);
	for (size_t i = 0; i < found->count; i++)
		error_set(refusal, "%s step %s (%s)%s", refusal->text,
			  step_text(found->containers[i].step).text,
			  found->containers[i].process.name, i + 1 < found->count ? "," : ";");
	error_set(refusal,
		  "%s choose one with its name, as in %u.%s%s.%s, or none, with %u.host.%s",
		  refusal->text, job->id, step_is_named(first) ? "" : "step", step_text(first).text,
		  job->cluster.name, job->id, job->cluster.name);
}

static void refuse_for_now(struct target_facts *facts, const struct job_context *job,
			   const struct found *found, const char *reason)
{
	struct error *refusal = &facts->refusal;
	const char *cluster = job->cluster.name;

	if (*reason)
		error_set(refusal, "job %u uses a container (%s), but none runs on %s now", job->id,
			  reason, job->node);
	else
		error_set(refusal, "job %u has no container on %s now", job->id, job->node);
	error_set(refusal,
		  "%s; try again once one does, or add --wait, or name its node, " OR_THE_HOST
		  " (the places there now are %u.host.%s",
		  refusal->text, job->id, cluster);
	for (size_t i = 0; i < found->step_count; i++)
		error_set(refusal, "%s, %u.%s%s.%s", refusal->text, job->id,
			  step_is_named(found->steps[i]) ? "" : "step",
			  step_text(found->steps[i]).text, cluster);
	error_set(refusal, "%s)", refusal->text);
	/* A script that is held has failed, and will start nothing more. */
	facts->may_come = !job->is_holding;
}

static void refuse_unknown(struct target_facts *facts, const struct job_context *job,
			   const struct job_process *unknown)
{
	error_set(
		&facts->refusal,
		"step %s of job %u is still starting its container, or has one that cannot be seen (%s); try again soon, " OR_THE_HOST,
		step_text(unknown->step).text, job->id,
		unknown->is_hidden ? "/proc hides a process" : unknown->process.name);
	facts->may_come = true;
}

/* For a plain name, with no container in sight. */
static void land_by_evidence(struct target *target, const struct job_context *job,
			     const struct found *found, bool needs_container)
{
	const struct evidence evidence = evidence_so_far(job);

	if (needs_container || *evidence.reason) {
		refuse_for_now(&target->facts, job, found, evidence.reason);
	} else if (evidence.is_complete) {
		land_on_host(target, job, found);
	} else {
		error_set(
			&target->facts.refusal,
			"the Slurm controller has not told whether job %u uses a container; try again once scontrol ping finds it up, " OR_THE_HOST,
			job->id);
		target->facts.may_come = true;
	}
}

static void land_in_host_step(struct target *target, const struct job_context *job,
			      const struct found *found, uint32_t step)
{
	if (step == job->step && !job->attach) {
		land_on_host(target, job, found);
	} else if (found->on_host.process.pid) {
		land_beside(target, job, &found->on_host, true);
	} else {
		error_set(
			&target->facts.refusal,
			"step %s of job %u does not run on %s; squeue --steps shows where it does, and JOB.NODE goes there",
			step_text(step).text, job->id, job->node);
		/* The controller lists a step before the node has started it. */
		target->facts.may_come = true;
	}
}

static void land_by_search(struct target *target, const struct job_context *job,
			   struct purpose purpose)
{
	const struct found found = find_containers(job, purpose);

	/* A look at one step also sees what a session has started, which is not the job's doing. */
	if (purpose.kind != PURPOSE_STEP) {
		evidence_add_variable(job, found.variable);
		if (found.count > 0 || found.has_srun_for_container)
			evidence_add_container(job);
	}
	if (purpose.kind == PURPOSE_HOST)
		land_on_host(target, job, &found);
	else if (found.count == 1)
		land_beside(target, job, found.containers, true);
	else if (found.count > 1)
		refuse_to_guess(&target->facts.refusal, job, &found);
	else if (found.unknown.process.pid)
		refuse_unknown(&target->facts, job, &found.unknown);
	else if (purpose.kind == PURPOSE_STEP)
		land_in_host_step(target, job, &found, purpose.step);
	else
		land_by_evidence(target, job, &found, purpose.needs_container);
}

static bool wants_own_container(const struct job_context *job, struct purpose purpose)
{
	const struct target_facts *task = &job->task.target.facts;

	return (task->in_container || *task->refusal.text) &&
	       (purpose.kind == PURPOSE_SSH ||
		(purpose.kind == PURPOSE_STEP && purpose.step == job->step));
}

/* With the directory and environment that were noted for that rank: a task may have had several. */
static void land_at_held_rank(struct target *target, const struct ranked_process *rank)
{
	AUTO_HELD struct held_task task = held_ask(&rank->member);
	struct target_facts *facts = &target->facts;

	if (task.count == 0) {
		error_set(&facts->refusal, "rank %u is no longer held", rank->rank);
		return;
	}
	*target = task.target;
	target_init(&task.target);
	facts->step = rank->member.step;
	facts->program_has_ended = true;
	for (const struct held_rank *held = task.ranks; held < task.ranks + task.count; held++) {
		if (held->number.rank != rank->rank)
			continue;
		text_copy(facts->directory, sizeof(facts->directory), held->directory);
		if (held->environment.count == 0)
			continue;
		fd_close(&target->fds[TARGET_ENVIRONMENT]);
		target->fds[TARGET_ENVIRONMENT] = list_write(held->environment.items);
		memcpy(facts->program, held->program, sizeof(facts->program));
		facts->start = 0;
	}
}

static void land_beside_rank(struct target *target, const struct job_context *job,
			     const struct ranked_process *rank)
{
	struct job_process program;

	if (rank->held_port)
		land_at_held_rank(target, rank);
	else if (ranks_find_program(&program, &rank->member, &target->facts.refusal) == 0)
		land_beside(target, job, &program, true);
	else
		target->facts.may_come = true;
}

/* A hold lasts while someone is connected, so a session must come by the server that holds. */
static bool is_held_by_another(const struct ranked_process *rank, const struct job_context *job)
{
	return rank->held_port &&
	       (rank->member.step != job->step || rank->member.holds != job->task.number);
}

static void land_by_rank(struct target *target, const struct job_context *job,
			 struct purpose purpose)
{
	AUTO_RANKS struct ranks ranks = ranks_list(job, purpose.step);

	for (size_t i = 0; i < ranks.count; i++) {
		if (ranks.items[i].rank == purpose.rank &&
		    !is_held_by_another(&ranks.items[i], job)) {
			land_beside_rank(target, job, &ranks.items[i]);
			return;
		}
	}
	error_set(&target->facts.refusal,
		  "rank %u of job %u no longer runs on %s; devssh ps shows those that do",
		  purpose.rank, job->id, job->node);
}

struct session_directory choose_target_directory(const struct target *target,
						 const struct job_context *job)
{
	AUTO_LIST struct list environment = { 0 };

	list_read(&environment, target->fds[TARGET_ENVIRONMENT]);

	const struct gpus_text gpus = gpus_label(&environment);
	/*
	 * The name includes the node, since several nodes may share a /tmp. It includes the GPUs,
	 * since a tmux pane has the GPUs of its tmux server.
	 */
	AUTO_FREE char *place = memory_format(
		"%s %s %u%s%s", job->cluster.name, job->node,
		target->facts.in_container ? mounts_id_of(target->fds[TARGET_ROOT]) : 0,
		*gpus.text ? " " : "", gpus.text);

	return session_directory_name(job->id, place);
}

static void complete(struct target *target, const struct job_context *job, uint32_t rank)
{
	struct target_facts *facts = &target->facts;
	char of_rank[32] = "";

	if (rank != RANK_NONE)
		snprintf(of_rank, sizeof(of_rank), " rank %u,", rank);
	target->fds[TARGET_TOOLS] = open(LEND_DIRECTORY, O_PATH | O_CLOEXEC);
	facts->shared = choose_target_directory(target, job);
	facts->may_trace = debugger_gets_capability(job, target);
	facts->idle_seconds = job->idle;
	facts->slurm_commands = job->settings.slurm_commands;
	text_copy(facts->home, sizeof(facts->home), job->owner.home);
	text_copy(facts->shell, sizeof(facts->shell), job->owner.shell);
	snprintf(facts->place, sizeof(facts->place), "job %u, step %s,%s %s %s", job->id,
		 step_text(facts->step).text, of_rank,
		 facts->in_container ? "in its container on" : "on the host", job->node);
}

static void land(struct target *target, const struct job_context *job, struct purpose purpose)
{
	struct target_facts *facts = &target->facts;

	if (purpose.kind == PURPOSE_SSH && evidence_gather(job).place == SAID_HOST &&
	    !purpose.needs_container)
		purpose.kind = PURPOSE_HOST;
	if (purpose.kind == PURPOSE_RANK)
		land_by_rank(target, job, purpose);
	else if (wants_own_container(job, purpose))
		land_at_task(target, job);
	else
		land_by_search(target, job, purpose);
	if (!purpose.needs_container || facts->in_container || *facts->refusal.text)
		return;
	error_set(
		&facts->refusal,
		"step %s of job %u has no container on %s now; try again once it has, or leave \"container\" out of the name",
		step_text(facts->step).text, job->id, job->node);
	facts->may_come = true;
}

/* Pauses and clears the target, if its place may yet come in time. */
static bool should_look_again(struct target *target, int64_t deadline)
{
	if (!target->facts.may_come || clock_now() >= deadline)
		return false;
	target_close(target);
	target_init(target);
	clock_sleep(LOOK_AGAIN_MS);
	return true;
}

void choose_target(struct target *target, const struct job_context *job, struct purpose purpose,
		   int64_t wait_ms)
{
	const int64_t deadline = clock_now() + wait_ms;

	target_init(target);
	do
		land(target, job, purpose);
	while (should_look_again(target, deadline));
	complete(target, job, purpose.kind == PURPOSE_RANK ? purpose.rank : RANK_NONE);
}

void choose_target_of_rank(struct target *target, const struct job_context *job,
			   const struct ranked_process *rank)
{
	const int64_t deadline = clock_now() + STARTING_MS;

	target_init(target);
	do
		land_beside_rank(target, job, rank);
	while (should_look_again(target, deadline));
	complete(target, job, rank->rank);
}
