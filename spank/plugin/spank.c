/*
 * The SPANK callbacks. A failure anywhere but in task_init would drain the node, so all the others
 * return 0 whatever happens, and all the work waits for task_init, which runs as the user.
 */
#include <fcntl.h>
#include <slurm/spank.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/proto/container_note.h"
#include "common/proto/launch.h"
#include "common/proto/resolver.h"
#include "common/slurm/settings.h"
#include "common/util/fd.h"
#include "common/util/list.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/variables/job_variables.h"
#include "launch.h"
#include "request.h"
#include "task_end.h"

#define EXPORTED __attribute__((visibility("default")))
#pragma GCC visibility push(default)
SPANK_PLUGIN(devssh, 1)
#pragma GCC visibility pop

static struct stat root_at_fork;

/* True when Pyxis is listed first. devsshd cannot run in the container, but an attach step gets in.
 */
static bool is_in_container(void)
{
	struct stat root;

	return stat("/", &root) < 0 || root.st_dev != root_at_fork.st_dev ||
	       root.st_ino != root_at_fork.st_ino;
}

/* Gives a client in a session the job's own variables, before the client reads them. */
static void leave_session(bool is_srun)
{
	struct error err;
	const char *purpose = is_srun ? JOB_VARIABLES_FOR_STEP : JOB_VARIABLES_FOR_JOB;
	char *change = resolver_ask(JOB_VARIABLES_OPTION, purpose, NULL, &err);

	if (!change)
		text_print(STDERR_FILENO, JOB_VARIABLES_FAILURE, err.text);
	/* putenv() keeps the string, and unsets a name that has no value. */
	for (; change && *change; change += strlen(change) + 1)
		putenv(change);
	unsetenv(JOB_VARIABLES_MARK);
}

static bool asks_for_container(void)
{
	static const char *const options[] = { "--container", "--container-image",
					       "--container-name", "--container-id" };
	size_t size = 0;
	AUTO_FREE char *words = fd_read_path(AT_FDCWD, "/proc/self/cmdline", LIST_BYTES_MAX, &size);

	for (size_t at = 0; words && at < size; at += strlen(words + at) + 1) {
		for (size_t i = 0; i < COUNT_OF(options); i++) {
			const char *rest = text_after(words + at, options[i]);

			if (rest && (*rest == '\0' || *rest == '='))
				return true;
		}
	}
	return getenv("PYXIS_CONTAINER_IMAGE") || getenv("SRUN_CONTAINER");
}

/* See common/proto/container_note.h. With no server of the job's on this node, nothing happens. */
static void note_container(uint32_t job)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	char *name = address.sun_path + 1;

	snprintf(name, sizeof(address.sun_path) - 1, CONTAINER_NOTE_NAME, getuid(), job);
	(void)!connect(fd, (struct sockaddr *)&address,
		       (socklen_t)(strchr(name, '\0') - (char *)&address));
}

EXPORTED int slurm_spank_init(spank_t spank, int count, char **settings)
{
	const spank_context_t context = spank_context();
	const char *job_text = getenv("SLURM_JOB_ID");
	uint32_t job;
	struct settings site;

	request_register(spank);
	if (context != S_CTX_LOCAL && context != S_CTX_ALLOCATOR)
		return 0;
	/* A bad setting is reported by the job's task. */
	if (settings_parse(&site, count, settings, &(struct error){ 0 }) == 0 && !site.guest_keys)
		request_refuse_keys();
	if (getenv(JOB_VARIABLES_MARK))
		leave_session(context == S_CTX_LOCAL);
	else if (context == S_CTX_LOCAL && job_text && text_to_number(job_text, &job) &&
		 asks_for_container())
		note_container(job);
	request_disinherit();
	return 0;
}

EXPORTED int slurm_spank_init_post_opt(spank_t spank, int count, char **settings)
{
	(void)count;
	(void)settings;
	if (spank_context() != S_CTX_REMOTE)
		return 0;
	request_collect(spank);
	if (request_of_step()->made)
		task_end_prepare();
	return 0;
}

EXPORTED int slurm_spank_task_init_privileged(spank_t spank, int count, char **settings)
{
	(void)spank;
	(void)count;
	(void)settings;
	stat("/", &root_at_fork);
	return 0;
}

EXPORTED int slurm_spank_task_init(spank_t spank, int count, char **settings)
{
	const struct request *request = request_of_step();
	struct error err;
	uint32_t task = UINT32_MAX;

	request_hide(spank);
	if (!request->made)
		return 0;
	spank_get_item(spank, S_TASK_GLOBAL_ID, &task);
	if (settings_parse(&(struct settings){ 0 }, count, settings, &err) < 0) {
		if (task == 0)
			text_print(STDERR_FILENO, "devssh: %s", err.text);
		/* Never a positive value: some releases would run the task, without Pyxis. */
		return -1;
	}
	if (task == 0 && is_in_container())
		text_print(
			STDERR_FILENO,
			"devssh: this job has no server of its own, so --devssh-idle, -hold and -keys do nothing; ssh JOB.CLUSTER still gets in, unless the site sets attach=no; ask the admin to list spank_devssh.so before Pyxis in plugstack.conf");
	else if ((task == 0 || (request->values[OPTION_HOLD] && !is_in_container())) &&
		 launch_server(spank, request, count, settings, &err) < 0 && task == 0)
		text_print(STDERR_FILENO, LAUNCH_FAILURE, err.text);
	return 0;
}

EXPORTED int slurm_spank_task_exit(spank_t spank, int count, char **settings)
{
	uint32_t task = UINT32_MAX;
	int wait_status = 0;

	(void)count;
	(void)settings;
	spank_get_item(spank, S_TASK_GLOBAL_ID, &task);
	spank_get_item(spank, S_TASK_EXIT_STATUS, &wait_status);
	if (task == 0)
		task_end_report(wait_status);
	return 0;
}
