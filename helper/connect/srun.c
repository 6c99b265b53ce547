#include "helper/connect/srun.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/auth/owner.h"
#include "common/slurm/cluster.h"
#include "common/slurm/step.h"
#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/list.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "helper/base/line.h"
#include "helper/base/program.h"
#include "helper/base/site.h"
#include "helper/base/status.h"
#include "spank/ipc/attach.h"

#define LAST_WORDS_MS 2000
#define TASK_NAME "devssh-step"

/* The caller may be in a job, or have defaults for srun; neither is meant for this step. */
static void make_environment(struct list *environment)
{
	static const char *const options[] = { "SLURM_", "SLURMD_", "_SLURM_",
					       "SRUN_",	 "PYXIS_",  NULL };
	static const char *const kept[] = { "SLURM_CONF", "SLURM_CONF_SERVER" };

	list_add_all(environment, environ);
	variables_drop(environment, options);
	for (size_t i = 0; i < COUNT_OF(kept); i++)
		variables_set(environment, kept[i], getenv(kept[i]));
	/* So that the list is never NULL, which would mean ours. */
	variables_set(environment, "SLURM_EXPORT_ENV", "ALL");
}

static void make_arguments(struct list *argv, const char *cluster,
			   const struct destination *destination, const struct srun_task *task)
{
	/* All that the job has on the node, shared with whatever uses it already. */
	static char *const fixed[] = { "srun",		"--overlap",	   "--whole",	 "--mem=0",
				       "--immediate=5", "--cpu-bind=none", "--mpi=none", NULL };
	const char *nodes = task->nodes ? task->nodes : destination->node;
	struct owner owner;
	struct error unused;

	list_add_all(argv, fixed);
	if (cluster)
		list_add(argv, "--clusters=%s", cluster);
	/* srun takes a component only by way of its leader. */
	list_add(argv, "--jobid=%u", destination->het_id ? destination->het_id : destination->job);
	if (destination->het_id)
		list_add(argv, "--het-group=%u", destination->het_offset);
	job_add_booking(argv, &destination->booking);
	if (*destination->gres)
		list_add(argv, "--gres=%s", destination->gres);
	list_add(argv, "--nodelist=%s", nodes);
	list_add(argv, "--nodes=%zu", cluster_count_nodes(nodes));
	list_add(argv, "--ntasks=%zu", cluster_count_nodes(nodes));
	list_add(argv, "--job-name=%s", task->nodes ? NODE_STEP_NAME : ATTACH_STEP_NAME);
	/* Where a node lacks the home, Slurm takes /tmp. */
	list_add(argv, "--chdir=%s", owner_look_up(&owner, &unused) == 0 ? owner.home : "/");
	if (site_has_plugin(cluster))
		list_add(argv, "--" ATTACH_OPTION "=%s", task->how);
	/* On several nodes, Slurm's buffering keeps lines whole; and WaitTime must not end the
	 * slow. */
	if (task->nodes)
		list_add_all(argv, (char *const[]){ "--ntasks-per-node=1", "--wait=0", NULL });
	else if (strcmp(task->how, ATTACH_STDIO) == 0)
		list_add(argv, "--unbuffered");
}

/* By number, since shells differ in the names that they know. */
static char *signals_to_ignore(void)
{
	char *numbers = memory_format("%s", "");

	for (int number = 1; number < NSIG; number++) {
		if (number == SIGKILL || number == SIGSTOP || number == SIGTERM ||
		    number == SIGCHLD)
			continue;

		AUTO_FREE char *before = numbers;

		numbers = memory_format("%s %d", before, number);
	}
	return numbers;
}

/*
 * Slurm sends every step what is meant for the job's program, and keeps the worst status of any as
 * the job's DerivedExitCode. A shell guards against both on a node of any release. It takes a name
 * of ours, so that no server mistakes it for a process of the job.
 */
static void add_task(struct list *argv, const struct srun_task *task)
{
	AUTO_FREE char *ignored = signals_to_ignore();

	list_add_all(argv, (char *const[]){ "/bin/sh", "-c", NULL });
	list_add(argv,
		 "trap ''%s; trap 'kill $! 2>/dev/null; exit 0' TERM; { printf " TASK_NAME
		 " >/proc/self/comm; } 2>/dev/null; %s; exit 0",
		 ignored, task->script);
	list_add(argv, TASK_NAME);
	list_add_all(argv, task->arguments);
}

int srun_start(struct srun *srun, const char *cluster, const struct destination *destination,
	       const struct srun_task *task, struct error *err)
{
	AUTO_LIST struct list argv = { 0 };
	AUTO_LIST struct list environment = { 0 };
	AUTO_CLOSE int errors = fd_from_bytes("", 0);
	int pair[2];

	if (site_check_denial(cluster, err) < 0)
		return -1;
	if (errors < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
		return error_set(err, "cannot prepare to run srun: %s", strerror(errno));

	AUTO_CLOSE int ours = pair[0];
	AUTO_CLOSE int theirs = pair[1];

	make_environment(&environment);
	make_arguments(&argv, cluster, destination, task);
	add_task(&argv, task);

	const struct child child = { .argv = argv.items,
				     .environment = environment.items,
				     .fds = { theirs, theirs, errors },
				     .fd_count = 3,
				     .own_session = true };
	const pid_t pid = program_start_slurm(&child, err);

	if (pid < 0)
		return -1;
	*srun = (struct srun){ pid, fd_take(&ours), fd_take(&errors) };
	return 0;
}

/* A line of devssh's own beats the first error, which beats any other. */
static int weight_of(const char *line)
{
	if (text_after(line, "devssh: ") || text_after(line, PROGRAM ": ") ||
	    text_after(line, TASK_NAME ": "))
		return 3;
	if (!*line || strstr(line, "going to /tmp instead"))
		return 0;
	return strstr(line, "error") ? 2 : 1;
}

struct error srun_cause(const char *said)
{
	AUTO_FREE char *copy = memory_format("%s", said);
	struct error cause = { "" };
	int best = 0;

	for (char *rest = copy; rest;) {
		const char *line = strsep(&rest, "\r\n");
		const char *bare = text_after(line, PROGRAM ": ");

		if (weight_of(line) > best) {
			best = weight_of(line);
			error_set(&cause, "%s", bare ? bare : line);
		}
	}
	return cause;
}

/* SIGTERM first, on which srun cancels its step. */
static int end(struct srun *srun, bool hangs)
{
	if (hangs)
		kill(srun->pid, SIGTERM);
	if (fd_wait(srun->stream, POLLRDHUP, clock_now() + LAST_WORDS_MS) < 0)
		kill(srun->pid, SIGKILL);
	fd_close(&srun->stream);
	return child_wait(srun->pid);
}

void srun_finish(struct srun *srun)
{
	const int64_t deadline = clock_now() + SRUN_ANSWER_MS;
	char unwanted[4096];

	shutdown(srun->stream, SHUT_WR);
	while (fd_wait(srun->stream, POLLIN, deadline) == 0 &&
	       read(srun->stream, unwanted, sizeof(unwanted)) > 0)
		continue;
	end(srun, clock_now() >= deadline);
	fd_close(&srun->errors);
}

int srun_give_up(struct srun *srun, bool hangs, struct error *err)
{
	char said[8192] = "";
	const int status = end(srun, hangs);
	const ssize_t length = pread(srun->errors, said, sizeof(said) - 1, 0);
	const struct error cause = srun_cause(length > 0 ? said : "");

	fd_close(&srun->errors);
	if (hangs)
		return error_set(
			err,
			"srun has not answered in %d s; see sinfo for the node's state, and try again",
			SRUN_ANSWER_MS / 1000);
	if (*cause.text)
		return error_set(err, "%s", cause.text);
	return error_set(
		err,
		"srun ended with status %d and no answer; ask the admin whether the node has devssh",
		status);
}

int srun_await(struct srun *srun, const char *prefix, struct srun_line *line, struct error *err)
{
	const int64_t deadline = clock_now() + SRUN_ANSWER_MS;

	for (;;) {
		if (line_read(srun->stream, line->text, sizeof(line->text), deadline) < 0) {
			if (errno != EMSGSIZE)
				return srun_give_up(srun, errno == ETIMEDOUT, err);
		} else if (text_after(line->text, prefix)) {
			return 0;
		}
	}
}
