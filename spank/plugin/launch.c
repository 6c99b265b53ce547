#include "spank/plugin/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/slurm/step.h"
#include "common/util/child.h"
#include "common/util/fd.h"
#include "common/util/list.h"
#include "spank/ipc/attach.h"
#include "spank/ipc/launch.h"
#include "spank/plugin/task_end.h"
#include "spank/plugin/task_hold.h"

/* What libslurm needs to find its configuration. Nothing of the job's reaches the server. */
static void copy_slurm_variables(struct list *environment)
{
	static const char *const names[] = { "SLURM_CONF", "SLURM_CONF_SERVER", "TZ" };

	list_add(environment, "PATH=/usr/bin:/bin");
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (getenv(names[i]))
			list_add(environment, "%s=%s", names[i], getenv(names[i]));
}

static void describe_step(struct list *argv, spank_t spank, const struct request *request)
{
	uint32_t job = 0;
	uint32_t step = 0;
	char node[256] = "";

	spank_get_item(spank, S_JOB_ID, &job);
	spank_get_item(spank, S_JOB_STEPID, &step);
	spank_getenv(spank, "SLURMD_NODENAME", node, sizeof(node));
	list_add(argv, "--job=%u", job);
	list_add(argv, "--step=%s", step_text(step).text);
	list_add(argv, "--node=%s", node);
	if (request->values[OPTION_HOLD])
		list_add(argv, "--holder=%d", getppid());
	if (request->inherited)
		list_add(argv, "--inherited");
	for (int option = 0; option < OPTION_COUNT; option++)
		if (request->values[option])
			list_add(argv, "--%s=%s", request_option_name(option),
				 request->values[option]);
}

static int job_environment(spank_t spank)
{
	char **variables = NULL;

	spank_get_item(spank, S_JOB_ENV, &variables);
	return list_write(variables);
}

static int start(spank_t spank, const struct request *request, char *const *settings,
		 int hold_socket, struct error *err)
{
	AUTO_LIST struct list argv = { 0 };
	AUTO_LIST struct list environment = { 0 };
	AUTO_CLOSE int variables = job_environment(spank);
	int exec_pipe[2];

	/* The writing end stays open, for the task's exec to close. */
	if (variables < 0 || pipe2(exec_pipe, O_CLOEXEC) < 0)
		return error_set(err, "cannot start devsshd: %s", strerror(errno));

	AUTO_CLOSE int exec_watch = exec_pipe[0];

	list_add(&argv, PKGLIBEXECDIR "/devsshd");
	describe_step(&argv, spank, request);
	list_add(&argv, "--");
	list_add_all(&argv, settings);
	copy_slurm_variables(&environment);

	const struct child server = {
		.argv = argv.items,
		.environment = environment.items,
		.fds = { [LAUNCH_STDIN] = -1,
			 [LAUNCH_STDOUT] = request->values[OPTION_ATTACH] ? STDOUT_FILENO : -1,
			 [LAUNCH_STDERR] = STDERR_FILENO,
			 [LAUNCH_EXEC_WATCH] = exec_watch,
			 [LAUNCH_ENVIRONMENT] = variables,
			 [LAUNCH_HOLD] = hold_socket,
			 [LAUNCH_TASK_END] = task_end_socket() },
		.fd_count = LAUNCH_FD_COUNT,
		.own_session = true,
	};
	const pid_t pid = child_start(&server, err);

	if (pid < 0)
		return error_set(err, "%s; ask the admin to install devssh on this node",
				 err->text);

	const int status = child_wait(pid);

	if (status > EXIT_FAILURE)
		return error_set(err,
				 "%s ended with status %d; ask the admin to install devssh again",
				 argv.items[0], status);
	return 0;
}

int launch_server(spank_t spank, const struct request *request, int setting_count, char **settings,
		  struct error *err)
{
	const char *attach = request->values[OPTION_ATTACH];
	AUTO_LIST struct list words = { 0 };
	AUTO_CLOSE int hold_socket = -1;

	if (attach && strcmp(attach, ATTACH_STDIO) == 0)
		return 0;
	if (attach || request->values[OPTION_HOLD]) {
		hold_socket = attach ? task_hold_attached(err) : task_hold_failed(spank, err);
		if (hold_socket < 0)
			return -1;
	}
	for (int i = 0; i < setting_count; i++)
		list_add(&words, "%s", settings[i]);
	return start(spank, request, words.items, hold_socket, err);
}
