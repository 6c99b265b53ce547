#include "tools.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/proto/lend.h"
#include "common/util/child.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/memory.h"
#include "common/util/search.h"
#include "common/util/variables.h"
#include "spank/session/namespaces.h"

#define LENDER_LINK "lent"

static char directory[PATH_MAX] = LEND_DIRECTORY;
static char first_directory[PATH_MAX]; /* of the connection that lends to all, if it is another */
static struct local_name socket_name;
static bool lends; /* only a session in a container borrows */
static bool host_has_tmux;

static pid_t start_idle_process(int tools)
{
	AUTO_CLOSE int here = open(".", O_PATH | O_CLOEXEC);

	/* Before the fork, so that the path is good from the first moment. */
	if (here < 0 || fchdir(tools) < 0)
		return -1;

	const pid_t idle = fork();

	if (idle != 0)
		return fchdir(here) < 0 ? -1 : idle;
	prctl(PR_SET_NAME, "devssh-tools");
	/* Drop all capabilities: a process that has fewer cannot read our /proc/PID/cwd. */
	namespaces_keep_capabilities(false);
	setsid();
	fd_close_from(0);
	signal(SIGHUP, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	for (;;)
		pause();
}

/* Start-up files run tmux if they can find one, so none is offered that would fail. */
void tools_look_on_host(void)
{
	AUTO_FREE char *tmux = search_program(LEND_HOST_PATH, "tmux");

	host_has_tmux = tmux != NULL;
}

void tools_open(const struct target *target, int control)
{
	lends = target->facts.in_container;
	socket_name = local_random_name();

	AUTO_CLOSE int listener = local_listen(socket_name.text, SOCK_SEQPACKET);

	if (lends)
		snprintf(directory, sizeof(directory), "/proc/%d/cwd",
			 start_idle_process(target->fds[TARGET_TOOLS]));
	local_send(control, &(enum library_message){ LIBRARY_LENDS }, sizeof(enum library_message),
		   &listener, 1);
}

const char *tools_socket(void)
{
	return socket_name.text;
}

bool tools_share(int session_directory)
{
	memset(first_directory, 0, sizeof(first_directory));
	if (!lends)
		return false;
	if (faccessat(session_directory, LENDER_LINK LEND_HOOKS, R_OK, 0) < 0)
		unlinkat(session_directory, LENDER_LINK, 0);
	if (symlinkat(directory, session_directory, LENDER_LINK) == 0 ||
	    readlinkat(session_directory, LENDER_LINK, first_directory,
		       sizeof(first_directory) - 1) < 0 ||
	    strcmp(first_directory, directory) == 0) {
		*first_directory = '\0';
		return true;
	}
	return false;
}

/*
 * Last in PATH, so that the image's own copy wins. This connection's directory follows the first
 * connection's, in case the step of that one ends.
 */
static void lend(struct list *environment, const char *kind)
{
	const char *const lenders[] = { first_directory, directory };

	for (size_t i = *first_directory ? 0 : 1; i < COUNT_OF(lenders); i++) {
		AUTO_FREE char *path = memory_format("%s:%s%s", variables_get(environment, "PATH"),
						     lenders[i], kind);

		variables_set(environment, "PATH", path);
	}
	variables_set(environment, LEND_SOCKET, socket_name.text);
}

void tools_offer(const struct target *target, struct list *environment)
{
	if (!lends || access(directory, R_OK) < 0)
		return;
	lend(environment, LEND_COPY);
	if (target->facts.slurm_commands)
		lend(environment, LEND_SLURM);
	if (host_has_tmux)
		lend(environment, LEND_TMUX);
}

/* A build with no static C library links devssh-shell to the host's, which the image may lack. */
static bool hook_program_runs(const char *hooks)
{
	AUTO_FREE char *program = memory_format("%s" HOOK_PROGRAM, hooks);
	AUTO_FREE char *static_sibling = memory_format("%s" LEND_COPY, directory);

	if (!lends || access(static_sibling, F_OK) == 0)
		return access(program, X_OK) == 0;

	const struct child trial = { .argv = (char *const[]){ program, "0", "-", NULL },
				     .environment = (char *const[]){ NULL },
				     .fds = { -1, -1, -1 },
				     .fd_count = STDERR_FILENO + 1 };
	const pid_t pid = child_start(&trial, &(struct error){ 0 });

	return pid > 0 && child_wait(pid) == 0;
}

char *tools_shell_hooks(void)
{
	AUTO_FREE char *hooks = memory_format("%s" LEND_HOOKS, directory);

	return hook_program_runs(hooks) ? memory_format("%s", hooks) : NULL;
}
