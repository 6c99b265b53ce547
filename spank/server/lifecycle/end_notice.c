#include "end_notice.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "common/slurm/job_news.h"
#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "spank/job/process/cgroup.h"
#include "spank/server/connection/sessions.h"
#include "spank/session/oom.h"
#include "task.h"

/* Slurm is about to kill the step, so there is little time to learn why it ends. */
#define REASON_MS 150

/* False if slurmstepd has not said how the task ended, as for an attach step. */
static bool read_wait_status(int *wait_status, const struct task *task)
{
	const int64_t deadline = task_has_ended(task) ? clock_now() + REASON_MS / 3 : 0;

	/* Only peek: task_has_ended() needs the socket to stay readable. */
	return fd_wait(task->ended, POLLIN, deadline) == 0 &&
	       recv(task->ended, wait_status, sizeof(*wait_status), MSG_PEEK | MSG_DONTWAIT) ==
		       (ssize_t)sizeof(*wait_status);
}

/* Slurm ends a job by a signal, so for a task that was killed the controller's reason comes first. */
static struct error reason_of(const struct server *server)
{
	struct error reason = { 0 };
	int wait_status = 0;
	const bool reported = read_wait_status(&wait_status, &server->job.task);
	const int status = child_exit_status(wait_status);
	AUTO_CLOSE int memory_events = cgroup_open_memory_events();

	if (!reported || status > 128)
		reason = job_news_ask_of_steps(server->job.id, server->job.step, STEP_NONE,
					       clock_now() + REASON_MS)
				 .ending;
	if (*reason.text || !reported)
		return reason;
	if (status == 128 + SIGKILL && oom_kills(memory_events) > 0)
		error_set(&reason, "it ran out of memory");
	else if (WIFSIGNALED(wait_status))
		error_set(&reason, "its task was killed by signal %d (%s)", WTERMSIG(wait_status),
			  strsignal(WTERMSIG(wait_status)));
	else
		error_set(&reason, "its task exited with status %d", status);
	return reason;
}

struct error end_notice_make(const struct server *server)
{
	const struct error reason = reason_of(server);
	struct error notice;

	if (*reason.text || task_has_ended(&server->job.task))
		error_set(&notice, STEP_ENDED "%s%s", step_text(server->job.step).text,
			  server->job.id, *reason.text ? ": " : "", reason.text);
	else
		error_set(&notice, SERVER_STOPPED, server->job.id);
	return notice;
}
