#include "launch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util/child.h"
#include "common/util/fd.h"
#include "common/util/list.h"

/* What libslurm needs to find its configuration. Nothing of the job's reaches the server. */
static void copy_slurm_variables(struct list *environment)
{
	static const char *const names[] = { "SLURM_CONF", "SLURM_CONF_SERVER", "TZ" };

	list_add(environment, "PATH=/usr/bin:/bin");
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (getenv(names[i]))
			list_add(environment, "%s=%s", names[i], getenv(names[i]));
}

int launch_run(const struct launch *launch, int *exec_pipe, struct error *err)
{
	AUTO_LIST struct list argv = { 0 };
	AUTO_LIST struct list environment = { 0 };
	AUTO_CLOSE int variables = list_write(launch->job_environment);
	int ends[2];

	if (variables < 0 || pipe2(ends, O_CLOEXEC) < 0)
		return error_set(err, "cannot start devsshd: %s", strerror(errno));

	AUTO_CLOSE int exec_watch = ends[0];

	*exec_pipe = ends[1];
	list_add(&argv, PKGLIBEXECDIR "/devsshd");
	list_add_all(&argv, launch->arguments);
	copy_slurm_variables(&environment);

	const struct child server = {
		.argv = argv.items,
		.environment = environment.items,
		.fds = { -1, launch->is_attach ? STDOUT_FILENO : -1, STDERR_FILENO, exec_watch,
			 variables, launch->hold, launch->task_end },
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
