#include "running_program.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/variables/job_variables.h"
#include "program_search.h"
#include "spank/job/container/find.h"
#include "spank/job/process/programs.h"

#define FIRST_PAUSE_MS 50
#define LONGEST_PAUSE_MS 3200
#define FUNCTION "BASH_FUNC_"

bool running_program_is_script(pid_t pid)
{
	struct process process;

	return process_describe(&process, pid) && program_search_is_script(&process);
}

/* srun is a wrapper whose program is no descendant of it. The session is still the script's. */
static void follow_srun(struct seen_process *srun, const struct job_context *job)
{
	const struct process task =
		find_containers(job, (struct purpose){ .kind = PURPOSE_HOST }).latest_task.process;
	struct seen_process program = { 0 };

	if (task.pid && task.start >= srun->process.start)
		program_search(&program,
			       &(struct target_facts){ .pid = task.pid, .start = task.start });
	if (!program.process.pid)
		return;
	job_variables_take_from(&program.environment, &srun->environment);
	list_free(&srun->environment);
	*srun = program;
}

/* Returns true for a program; else `seen` is a script, or nothing. */
static bool search(struct seen_process *seen, const struct target_facts *facts,
		   const struct job_context *job)
{
	program_search(seen, facts);
	if (!facts->in_container && programs_is_srun(&seen->process))
		follow_srun(seen, job);
	return seen->process.pid && !seen->is_script;
}

/* The server's one record: whose script it is of, the program's name, and then its environment. */
static char *record_key(const struct target_facts *facts)
{
	return memory_format("%d %" PRIu64, facts->pid, facts->start);
}

static void remember(int record, const struct target_facts *facts, const struct seen_process *seen)
{
	AUTO_FREE char *key = record_key(facts);

	if (lockf(record, F_LOCK, 0) < 0)
		return;
	if (ftruncate(record, 0) == 0) {
		fd_write_all(record, key, strlen(key) + 1);
		fd_write_all(record, seen->process.name, strlen(seen->process.name) + 1);
		for (size_t i = 0; i < seen->environment.count; i++)
			fd_write_all(record, seen->environment.items[i],
				     strlen(seen->environment.items[i]) + 1);
	}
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

/* Opened afresh, for an offset of our own. Closing it drops the lock. */
static int open_record(const struct job_context *job)
{
	return open(fd_path(job->last_program).text, O_RDWR | O_CLOEXEC);
}

/* As it was at the snapshot, before it could change anything. */
static bool is_first_program(const struct seen_process *seen, const struct target_facts *facts)
{
	return seen->process.pid == facts->pid && strcmp(seen->process.name, facts->program) == 0;
}

static bool has_functions(const struct list *environment)
{
	for (size_t i = 0; i < environment->count; i++)
		if (text_after(environment->items[i], FUNCTION))
			return true;
	return false;
}

/* dash hands on none of bash's exported functions, such as `module`. True if it added any. */
static bool add_lost_functions(struct list *environment, int earlier_file)
{
	AUTO_LIST struct list earlier = { 0 };

	if (has_functions(environment) || list_read(&earlier, earlier_file) < 0)
		return false;
	for (size_t i = 0; i < earlier.count; i++)
		if (text_after(earlier.items[i], FUNCTION))
			list_add(environment, "%s", earlier.items[i]);
	return has_functions(environment);
}

void running_program_follow(struct target *target, const struct job_context *job)
{
	struct target_facts *facts = &target->facts;
	AUTO_CLOSE int record = open_record(job);
	struct seen_process seen = { 0 };

	if (facts->start == 0)
		return;

	const bool runs = search(&seen, facts, job);
	const bool is_first = is_first_program(&seen, facts);

	if (runs && !is_first)
		remember(record, facts, &seen);
	facts->program_has_ended = !runs && recall(&seen, record, facts);

	const bool is_newer = facts->program_has_ended || (seen.process.pid && !is_first);
	int *environment = &target->fds[TARGET_ENVIRONMENT];
	/* Our task may have gone on to its program before the snapshot. */
	const bool is_our_task = facts->pid == job->task.pid && !job->attach;

	if (is_newer) {
		text_copy(facts->program, sizeof(facts->program), seen.process.name);
	} else {
		list_free(&seen.environment);
		list_read(&seen.environment, *environment);
	}
	if (add_lost_functions(&seen.environment, is_our_task ? job->environment : *environment) ||
	    is_newer) {
		fd_close(environment);
		*environment = list_write(seen.environment.items);
	}
	list_free(&seen.environment);
}

void running_program_watch(const struct job_context *job)
{
	const struct target_facts *facts = &job->task.target.facts;
	pid_t before = 0;

	for (int64_t pause = FIRST_PAUSE_MS; pause <= LONGEST_PAUSE_MS || job->hold;
	     pause += pause <= LONGEST_PAUSE_MS ? pause : 0) {
		struct seen_process seen = { 0 };
		const bool runs = search(&seen, facts, job);

		if (runs && !is_first_program(&seen, facts)) {
			AUTO_CLOSE int record = open_record(job);

			remember(record, facts, &seen);
		}
		list_free(&seen.environment);
		/* The task has ended, or has come to a program that lasts. */
		if (!seen.process.pid || (runs && seen.process.pid == before && !job->hold))
			return;
		before = seen.process.pid;
		clock_sleep(clock_earlier(pause, LONGEST_PAUSE_MS));
	}
}
