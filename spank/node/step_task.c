#include "step_task.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/slurm/cluster.h"
#include "common/slurm/job_news.h"
#include "common/slurm/slurmd.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/text.h"
#include "common/util/worker.h"
#include "spank/job/process/children.h"

#define BEFORE_KILL_MS 1500
#define ASKING_MS 500

struct watch {
	enum step_ending ending;
	uint32_t job;
	int64_t last_cont, last_term;
	int64_t term_due; /* when the child is to get SIGTERM */
};

static void read_kill_wait(void *seconds)
{
	cluster_open(&(struct cluster){ 0 });
	*(uint32_t *)seconds = slurmd_kill_wait_seconds();
}

static int64_t shortly_before_kill(int64_t cancelled)
{
	uint32_t seconds = 0;

	worker_run(read_kill_wait, &seconds, sizeof(seconds), cancelled + ASKING_MS);
	return cancelled + (int64_t)seconds * 1000 - BEFORE_KILL_MS;
}

static void take_signal(struct watch *watch, int signals)
{
	const int64_t now = clock_now();
	struct signalfd_siginfo info;

	if (read(signals, &info, sizeof(info)) != (ssize_t)sizeof(info) || watch->term_due != NEVER)
		return;
	if (info.ssi_signo == SIGCONT)
		watch->last_cont = now;
	if (info.ssi_signo == SIGTERM)
		watch->last_term = now;
	if (info.ssi_signo == SIGTERM && watch->ending != ENDS_WITH_JOB)
		watch->term_due = now;
	else if (now - watch->last_cont < CANCEL_MS && now - watch->last_term < CANCEL_MS)
		watch->term_due = shortly_before_kill(now);
}

/* The warnings of --signal and of preemption are CONT and TERM too. */
static bool job_goes_on(uint32_t job)
{
	const struct job_news news = job_news_ask(job, clock_now() + ASKING_MS);

	return news.is_known && !*news.ending.text;
}

static bool term_is_due(struct watch *watch)
{
	if (clock_now() < watch->term_due)
		return false;
	if (watch->ending != ENDS_WITH_JOB || !job_goes_on(watch->job))
		return true;
	watch->term_due = NEVER;
	return false;
}

/* Returns false if the child still runs when its SIGTERM is due. */
static bool ends_by_itself(pid_t child, int *status, struct watch watch, int signals)
{
	/* A hang-up is reported unasked, and the input itself is the child's. */
	struct pollfd watched[] = { { signals, POLLIN, 0 },
				    { watch.ending == ENDS_ON_TERM_OR_EOF ? STDIN_FILENO : -1, 0,
				      0 } };

	while (waitpid(child, status, WNOHANG) == 0) {
		if (watched[1].revents || term_is_due(&watch))
			return false;
		poll(watched, COUNT_OF(watched), clock_timeout(watch.term_due));
		take_signal(&watch, signals);
	}
	return true;
}

static void end(pid_t child, int signals)
{
	kill(child, SIGTERM);
	kill(child, SIGCONT);
	children_await(signals, &child, NULL, clock_now() + STEP_TASK_LEAVING_MS);
}

int step_task_fork(enum step_ending ending, uint32_t job, struct error *err)
{
	const struct watch watch = { .ending = ending, .job = job, .term_due = NEVER };
	sigset_t watched;
	int status = 0;

	sigemptyset(&watched);
	sigaddset(&watched, SIGCHLD);
	sigaddset(&watched, SIGCONT);
	sigaddset(&watched, SIGTERM);

	AUTO_CLOSE int signals = signalfd(-1, &watched, SFD_NONBLOCK | SFD_CLOEXEC);
	const pid_t child = signals < 0 ? -1 : fork();

	if (child < 0)
		return error_set(err, "cannot start a process: %s; see the job's ulimit -u and -n",
				 strerror(errno));
	if (child == 0)
		return 0;
	if (!ends_by_itself(child, &status, watch, signals))
		end(child, signals);
	else if (WIFSIGNALED(status))
		text_print(
			STDERR_FILENO,
			"devssh: devssh-node was killed by signal %d; if the job is short of memory, ask for more",
			WTERMSIG(status));
	_exit(EXIT_SUCCESS);
}
