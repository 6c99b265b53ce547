#include "task.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "spank/job/container/containment.h"
#include "spank/job/container/facts.h"
#include "spank/job/process/processes.h"
#include "spank/job/process/snapshot.h"

/* The pipe closes a little before the new program can be read. */
#define EXEC_SETTLES_MS 250

#define PIDFD_OPEN 434 /* of Linux 5.3, which older headers lack */

void task_follow(struct task *task, pid_t pid, pid_t holder)
{
	task->pid = pid;
	task->process = (int)syscall(PIDFD_OPEN, holder ? holder : pid, 0);
	target_init(&task->target);
}

bool task_has_ended(const struct task *task)
{
	return fd_wait(task->ended, POLLIN, 0) == 0 || fd_wait(task->process, POLLIN, 0) == 0;
}

/*
 * A setuid or unreadable program hides all but its mounts. The server was forked from the task, so
 * its namespaces can stand in for the task's.
 */
static void snapshot_closed_task(struct task *task)
{
	if (snapshot_place(&task->target, getpid()) < 0 ||
	    facts_root_mount(task->pid) != LOOK_HOSTS)
		snapshot_refuse_hidden(&task->target);
}

/* Leaves `target` alone if the task has ended, or has made itself unreadable. */
static bool refresh_place(struct target *target, pid_t pid)
{
	struct target fresh;

	target_init(&fresh);
	if (snapshot_place(&fresh, pid) < 0) {
		target_close(&fresh);
		return false;
	}
	target_close(target);
	*target = fresh;
	return true;
}

void task_snapshot(struct task *task, int job_environment)
{
	const int64_t deadline = clock_now() + EXEC_SETTLES_MS;
	AUTO_LIST struct list environment = { 0 };
	bool placed = false;
	struct process before = { 0 };
	struct process after = { 0 };

	fd_close(&task->exec_watch);
	for (;; clock_sleep(1)) {
		/* This file belongs to the present program's memory, so it is empty after an exec. */
		AUTO_CLOSE int memory = process_open(task->pid, "environ", O_RDONLY);

		process_describe(&before, task->pid);

		const bool is_intact = snapshot_environment(&environment, task->pid);

		placed = refresh_place(&task->target, task->pid) || placed;
		process_describe(&after, task->pid);
		/* A runtime's container is at best half made. Each connection will look for the
		 * payload. */
		if (containment_is_runtime(before.name) || containment_is_runtime(after.name)) {
			placed = refresh_place(&task->target, getpid());
			list_free(&environment);
			break;
		}
		/* The environment and the namespaces must be one program's, and a wrapper may just
		 * have exec'd. */
		if ((is_intact && placed && read(memory, &(char){ 0 }, 1) == 1) ||
		    clock_now() > deadline || task_has_ended(task))
			break;
	}
	if (!placed)
		snapshot_closed_task(task);
	snapshot_keep_environment(&task->target, &environment, job_environment);
	/* An exec shows its name at once, but its environment only later. */
	before.environment_at = after.environment_at;
	/* By the name that it had then, since the task may be the next program by now. */
	if (task->target.facts.pid == task->pid && before.pid && process_runs(&before))
		snapshot_name_program(&task->target, &before);
}
