#include "run.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "batch_script.h"
#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/text.h"
#include "common/util/timeouts.h"
#include "common/util/worker.h"
#include "copy_tool.h"
#include "shell_command.h"
#include "slurm_tool.h"
#include "spank/job/gpus/gpus.h"
#include "spank/job/process/cgroup.h"
#include "spank/job/process/children.h"
#include "spank/job/process/snapshot.h"
#include "spank/session/oom.h"

/* Makefile.am installs a link for each but the last two. */
static const struct {
	const char *name;
	enum tool_kind kind;
} programs[] = {
	{ "scp", TOOL_COPY },	    { "rsync", TOOL_COPY },
	{ "sbatch", TOOL_SLURM },   { "squeue", TOOL_SLURM },
	{ "scancel", TOOL_SLURM },  { "sinfo", TOOL_SLURM },
	{ "sacct", TOOL_SLURM },    { "scontrol", TOOL_SLURM },
	{ "srun", TOOL_SLURM },	    { "devssh-resolve", TOOL_SLURM },
	{ "devssh", TOOL_SLURM },   { "tmux", TOOL_TMUX },
	{ RUNNER_SFTP, TOOL_COPY }, { RUNNER_SHELL, TOOL_SHELL },
};

int run_receive(struct command_request *request, int channel, pid_t caller, struct error *err)
{
	*request = (struct command_request){ .caller = caller };
	target_init(&request->place);
	for (int i = 0; i < LEND_FD_COUNT; i++)
		request->fds[i] = -1;
	if (local_await(channel, &(char){ 0 }, 0, request->fds, LEND_FD_COUNT,
			clock_now() + LOCAL_PEER_MS) < 0 ||
	    list_read(&request->argv, request->fds[LEND_ARGUMENTS]) < 0 ||
	    list_read(&request->environment, request->fds[LEND_ENVIRONMENT]) < 0)
		return error_set(err, "cannot read the command: %s", strerror(errno));
	if (request->argv.count == 0)
		return error_set(err, "the command names no program");
	for (size_t i = 0; i < COUNT_OF(programs); i++)
		if (strcmp(request->argv.items[0], programs[i].name) == 0)
			request->kind = programs[i].kind;
	return 0;
}

void run_close(struct command_request *request)
{
	for (int i = 0; i < LEND_FD_COUNT; i++)
		fd_close(&request->fds[i]);
	target_close(&request->place);
	list_free(&request->argv);
	list_free(&request->environment);
}

static pid_t start(const struct job_context *job, const struct runner_setup *setup,
		   struct command_request *request, struct error *err)
{
	struct target_facts *place = &request->place.facts;

	if (snapshot_place(&request->place, request->caller) < 0)
		return error_set(err, "cannot see where the session is: %s; connect again",
				 strerror(errno));
	text_copy(place->place, sizeof(place->place), "the container");
	if (request->kind == TOOL_SHELL) {
		place->may_trace = setup->may_trace;
		gpus_select(job, &request->environment, setup->gpus, request->fds[LEND_STDERR]);
		return shell_command_start(request, err);
	}
	if (request->kind == TOOL_COPY || request->kind == TOOL_TMUX)
		return copy_tool_start(job, request, err);
	if (request->kind == TOOL_SLURM)
		return slurm_tool_start(job, request, err);
	return error_set(err, "the host does not lend %s", request->argv.items[0]);
}

static void pass_signal_on(pid_t program, enum tool_kind kind, int number)
{
	if (kind == TOOL_SHELL)
		kill(shell_command_to_signal(program), number);
	else
		/* In a PID namespace, tmux is a grandchild of the process that we started. */
		kill(kind == TOOL_TMUX ? -program : program, number);
}

/* This also reaps the program's orphans, of which a long session may leave many. */
static bool has_ended(pid_t program, int *status, int options)
{
	pid_t pid;

	while ((pid = waitpid(-1, status, options)) > 0 && pid != program)
		continue;
	return pid != 0;
}

/* Passes signals on until the program ends, and returns its wait status. */
static int attend(pid_t program, enum tool_kind kind, int caller)
{
	AUTO_CLOSE int signals = children_adopt();
	struct pollfd watched[] = { { signals, POLLIN, 0 }, { caller, POLLIN, 0 } };
	int status = W_EXITCODE(LEND_CANNOT_RUN, 0);

	while (!has_ended(program, &status, signals < 0 ? 0 : WNOHANG)) {
		int number;

		poll(watched, COUNT_OF(watched), -1);
		children_read_signals(signals);
		if (!watched[1].revents)
			continue;
		if (local_receive(caller, &number, sizeof(number), NULL, 0) < 0) {
			/* The caller was killed. On SIGKILL, srun would leave its step running. */
			pass_signal_on(program, kind, SIGCONT);
			number = SIGTERM;
			watched[1].fd = -1;
		}
		pass_signal_on(program, kind, number);
	}
	return status;
}

/* Serves one request, and returns the wait status of its program. */
static int run(const struct job_context *job, const struct runner_setup *setup, int caller,
	       pid_t caller_pid)
{
	AUTO_CLOSE int memory_events = cgroup_open_memory_events();
	const uint32_t kills = oom_kills(memory_events);
	struct command_request request;
	struct error err;
	pid_t program = -1;

	oom_go_first();
	if (run_receive(&request, caller, caller_pid, &err) == 0)
		program = start(job, setup, &request, &err);

	AUTO_CLOSE int errors = fd_take(&request.fds[LEND_STDERR]);

	/* This process must survive the kill, to say how the program ended. */
	oom_stand_back(getpid());
	run_close(&request);
	if (program < 0) {
		text_print(errors, "devssh: %s", err.text);
		return W_EXITCODE(LEND_CANNOT_RUN, 0);
	}

	const int status = attend(program, request.kind, caller);

	if (child_exit_status(status) == 128 + SIGKILL && oom_kills(memory_events) > kills)
		text_print(errors, "devssh: " OOM_NOTICE_TO_COMMAND);
	return status;
}

void run_accept(const struct job_context *job, const struct runner_setup *setup, int listener)
{
	pid_t caller_pid;
	AUTO_CLOSE int caller = local_accept(listener, &caller_pid);
	const int kept[] = { caller, job->library, job->environment };

	if (caller < 0 || worker_start(NULL, "devssh-command", kept, COUNT_OF(kept)) != 0)
		return;

	const int status = run(job, setup, caller, caller_pid);

	batch_script_forget();
	local_send(caller, &status, sizeof(status), NULL, 0);
	_exit(EXIT_SUCCESS);
}
