#include "tools.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/proto/lend.h"
#include "common/util/child.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/search.h"
#include "common/util/variables.h"
#include "entry.h"
#include "spank/session/namespaces.h"

#define LENDER_LINK "lent"

static char directory[PATH_MAX] = LEND_DIRECTORY;
static char first_directory[PATH_MAX]; /* of the connection that lends to all, if it is another */
static bool host_has_tmux;

static pid_t start_idle_process(int tools)
{
	AUTO_CLOSE int here = open(".", O_PATH | O_CLOEXEC);

	/* Change directory before the fork, so that /proc/PID/cwd is right from the start. */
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

void tools_open(void)
{
	snprintf(directory, sizeof(directory), "/proc/%d/cwd",
		 start_idle_process(entry.target.fds[TARGET_TOOLS]));
}

bool tools_share(int session_directory)
{
	if (!entry.target.facts.in_container)
		return false;
	if (faccessat(session_directory, LENDER_LINK LEND_HOOKS, R_OK, 0) < 0)
		unlinkat(session_directory, LENDER_LINK, 0);
	memset(first_directory, 0, sizeof(first_directory));
	if (symlinkat(directory, session_directory, LENDER_LINK) == 0 ||
	    readlinkat(session_directory, LENDER_LINK, first_directory,
		       sizeof(first_directory) - 1) < 0 ||
	    strcmp(first_directory, directory) == 0)
		*first_directory = '\0';
	return !*first_directory;
}

/* This connection's directory follows the first connection's, in case the step of that one ends. */
static void lend(char **path, const char *kind)
{
	if (*first_directory)
		memory_append(path, ":%s%s", first_directory, kind);
	memory_append(path, ":%s%s", directory, kind);
}

void tools_offer(struct list *environment)
{
	if (!entry.target.facts.in_container || access(directory, R_OK) < 0)
		return;

	/* Ours go last, so that the image's own copy of a program wins. */
	AUTO_FREE char *path = memory_format("%s", variables_get(environment, "PATH"));

	lend(&path, LEND_COPY);
	if (entry.target.facts.slurm_commands)
		lend(&path, LEND_SLURM);
	if (host_has_tmux)
		lend(&path, LEND_TMUX);
	variables_set(environment, "PATH", path);
	variables_set(environment, LEND_SOCKET, entry.runner.text);
}

/* A build with no static C library links devssh-shell to the host's, which the image may lack. */
static bool hook_program_runs(void)
{
	AUTO_FREE char *program = memory_format("%s" LEND_HOOKS HOOK_PROGRAM, directory);
	AUTO_FREE char *static_sibling = memory_format("%s" LEND_COPY, directory);

	if (!entry.target.facts.in_container || access(static_sibling, F_OK) == 0)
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
	return hook_program_runs() ? memory_format("%s" LEND_HOOKS, directory) : NULL;
}
