#include "spank/enter/tools.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/memory.h"
#include "common/util/variables.h"
#include "spank/enter/login_shell.h"
#include "spank/enter/namespaces.h"
#include "spank/ipc/lend.h"

static char directory[PATH_MAX] = LEND_DIRECTORY;
static struct local_name socket_name;

static pid_t start_keep_process(int tools)
{
	AUTO_CLOSE int here = open(".", O_PATH | O_CLOEXEC);

	/* Before the fork, so that the path is good from the first moment. */
	if (here < 0 || fchdir(tools) < 0)
		return -1;

	const pid_t keep = fork();

	if (keep != 0)
		return fchdir(here) < 0 ? -1 : keep;
	prctl(PR_SET_NAME, KEEP_NAME);
	/* Or a program with fewer than we have could not follow our directory. */
	namespaces_keep_capabilities(false);
	setsid();
	fd_close_from(0);
	signal(SIGHUP, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	for (;;)
		pause();
}

void tools_open(const struct target *target, int control)
{
	if (!target->facts.in_container)
		return;
	socket_name = local_random_name();

	AUTO_CLOSE int listener = local_listen(socket_name.text, SOCK_SEQPACKET);

	snprintf(directory, sizeof(directory), "/proc/%d/cwd",
		 start_keep_process(target->fds[TARGET_TOOLS]));
	local_send(control, &(enum library_message){ LIBRARY_LENDS }, sizeof(enum library_message),
		   &listener, 1);
}

/* Last in PATH, so that the image's own copy wins. */
static void lend(struct list *environment, const char *kind)
{
	AUTO_FREE char *path =
		memory_format("%s:%s%s", variables_get(environment, "PATH"), directory, kind);

	variables_set(environment, "PATH", path);
	variables_set(environment, LEND_SOCKET, socket_name.text);
}

void tools_offer(const struct target *target, struct list *environment, const char *command)
{
	AUTO_FREE char *script = memory_format("%s" LEND_BASH_ENV, directory);

	if (access(script, R_OK) < 0)
		return;
	if (*socket_name.text && command && (strstr(command, "scp") || strstr(command, "rsync")))
		lend(environment, LEND_COPY);
	if (*socket_name.text && target->facts.slurm_commands)
		lend(environment, LEND_SLURM);
	login_shell_keep_path(environment, script);
}
