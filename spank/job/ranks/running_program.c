#include "running_program.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "common/proto/lend.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "common/variables/job_variables.h"
#include "held.h"
#include "program_search.h"
#include "spank/job/container/find.h"
#include "spank/job/process/programs.h"

#define LONGEST_PAUSE_MS 3200
#define FUNCTION "BASH_FUNC_"

/* The program of a step on this node, if that began at `since` or later. */
static struct seen_process search_step(const struct job_context *job, uint64_t since,
				       enum search_kind kind)
{
	const struct found found = find_containers(job, (struct purpose){ .kind = PURPOSE_HOST });
	const struct process *task = &found.latest_task.process;

	/* To the host, a container's program is of use for its pid, but not for its environment. */
	if (kind == SEARCH_PID && found.count == 1 && found.containers->process.start >= since)
		task = &found.containers->process;
	if (!task->pid || task->start < since)
		return (struct seen_process){ 0 };
	return program_search(task->pid, task->start, kind);
}

/* srun is a wrapper whose program is no descendant of it. The session is still the script's. */
static void follow_srun(struct seen_process *srun, const struct job_context *job,
			enum search_kind kind)
{
	struct seen_process program = search_step(job, srun->process.start, kind);

	if (!program.process.pid)
		return;
	job_variables_take_from(&program.environment, &srun->environment);
	list_free(&srun->environment);
	*srun = program;
}

static struct seen_process search(const struct target_facts *facts, const struct job_context *job,
				  bool for_pid)
{
	const enum search_kind kind = for_pid		  ? SEARCH_PID :
				      facts->in_container ? SEARCH_ANYWHERE :
							    SEARCH_HOST;
	struct seen_process seen = program_search(facts->pid, facts->start, kind);

	if (!facts->in_container && programs_is_srun(&seen.process))
		follow_srun(&seen, job, kind);
	return seen;
}

/* The server has one record: this key of a script, and its last program's name and environment. */
static char *record_key(const struct target_facts *facts)
{
	return memory_format("%d %" PRIu64, facts->pid, facts->start);
}

static void remember(int record, const struct target_facts *facts, const struct seen_process *seen)
{
	AUTO_FREE char *key = record_key(facts);
	AUTO_LIST struct list items = { 0 };

	list_add(&items, "%s", key);
	list_add(&items, "%s", seen->process.name);
	list_add_all(&items, seen->environment.items);
	if (lockf(record, F_LOCK, 0) == 0)
		list_rewrite(&items, record);
}

static bool recall(struct seen_process *seen, int record, const struct target_facts *facts)
{
	AUTO_FREE char *key = record_key(facts);
	AUTO_LIST struct list items = { 0 };

	if (lockf(record, F_LOCK, 0) < 0 || list_read(&items, record) < 0 || items.count < 3 ||
	    strcmp(items.items[0], key) != 0)
		return false;
	text_copy(seen->process.name, sizeof(seen->process.name), items.items[1]);
	list_free(&seen->environment);
	list_add_all(&seen->environment, items.items + 2);
	return true;
}

/* The record is opened afresh, for an offset of our own. Closing it drops the lock. */
static int open_record(const struct job_context *job)
{
	return open(fd_path(job->last_program).text, O_RDWR | O_CLOEXEC);
}

/*
 * Whether it is the program of the snapshot, which was taken before it could change anything. Where
 * addresses are not random, an exec may leave the address as it was, so a new name counts too.
 */
static bool is_first_program(const struct seen_process *seen, const struct target_facts *facts)
{
	return seen->process.pid == facts->pid &&
	       seen->process.environment_at == facts->environment_at &&
	       strcmp(seen->process.name, facts->program) == 0;
}

static bool has_functions(const struct list *environment)
{
	for (size_t i = 0; i < environment->count; i++)
		if (text_after(environment->items[i], FUNCTION))
			return true;
	return false;
}

/* dash hands on none of bash's exported functions, such as `module`. */
static void add_lost_functions(struct list *environment, int earlier_file)
{
	AUTO_LIST struct list earlier = { 0 };

	if (has_functions(environment) || list_read(&earlier, earlier_file) < 0)
		return;
	for (size_t i = 0; i < earlier.count; i++)
		if (text_after(earlier.items[i], FUNCTION))
			list_add(environment, "%s", earlier.items[i]);
}

/* Replaces `environment` if a later program has been seen. */
static void follow_environment(struct list *environment, struct target *target,
			       const struct job_context *job)
{
	struct target_facts *facts = &target->facts;
	AUTO_CLOSE int record = open_record(job);
	AUTO_SEEN struct seen_process seen = search(facts, job, false);
	const bool runs = wrapper_is_program(&seen);
	const bool is_first = is_first_program(&seen, facts);
	/* Our task may have gone on to its program before the snapshot. */
	const bool is_our_task = facts->pid == job->task.pid && !job->attach;

	if (runs && !is_first)
		remember(record, facts, &seen);
	facts->program_has_ended = !runs && recall(&seen, record, facts);
	if (facts->program_has_ended || (seen.process.pid && !is_first)) {
		text_copy(facts->program, sizeof(facts->program), seen.process.name);
		list_free(environment);
		list_add_all(environment, seen.environment.items);
	}
	add_lost_functions(environment,
			   is_our_task ? job->environment : target->fds[TARGET_ENVIRONMENT]);
}

/* As a session at the target sees it; 0 if no program runs. */
static pid_t running_pid(const struct target_facts *facts, const struct job_context *job)
{
	/* With no process of the job's on the host, the target is one of devssh's. */
	const bool is_ours = (facts->start == 0 && !facts->program_has_ended) ||
			     (job->attach && facts->pid == job->task.pid);
	AUTO_SEEN struct seen_process seen = is_ours && !facts->in_container ?
						     search_step(job, 0, SEARCH_PID) :
						     search(facts, job, true);

	return seen.process.pid ? process_pid_seen_by(seen.process.pid,
						      facts->in_container ? facts->pid : getpid()) :
				  0;
}

void running_program_follow(struct target *target, const struct job_context *job)
{
	AUTO_LIST struct list environment = { 0 };

	if (list_read(&environment, target->fds[TARGET_ENVIRONMENT]) < 0)
		return;
	if (target->facts.start != 0)
		follow_environment(&environment, target, job);
	/* The job may have been submitted from a session of another job. */
	if (variables_get(&environment, HOOK_DIRECTORY))
		job_variables_drop_session(&environment);

	const pid_t pid = running_pid(&target->facts, job);
	AUTO_FREE char *text = memory_format("%d", pid);

	variables_set(&environment, JOB_VARIABLES_PID, pid ? text : NULL);
	fd_close(&target->fds[TARGET_ENVIRONMENT]);
	target->fds[TARGET_ENVIRONMENT] = list_write(environment.items);
}

void running_program_watch(const struct job_context *job)
{
	const struct target_facts *facts = &job->task.target.facts;
	struct held_notes notes = { 0 };
	pid_t before = 0;

	/* For a hold the pauses grow slowly: a launcher's ranks may start late and fail soon. */
	for (int64_t pause = LOOK_AGAIN_MS; pause <= LONGEST_PAUSE_MS;
	     pause = job->hold ? clock_earlier(pause + pause / 8, LONGEST_PAUSE_MS) : 2 * pause) {
		AUTO_SEEN struct seen_process seen = search(facts, job, false);
		const bool runs = wrapper_is_program(&seen);

		if (runs && !is_first_program(&seen, facts)) {
			AUTO_CLOSE int record = open_record(job);

			remember(record, facts, &seen);
		}
		/* Without a hold, it is enough that the task has come to a program that lasts. */
		if (job->hold ? !held_note(job, &notes) :
				!seen.process.pid || (runs && seen.process.pid == before))
			return;
		before = seen.process.pid;
		clock_sleep(pause);
	}
}
