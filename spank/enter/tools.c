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
#include "common/util/search.h"
#include "common/util/variables.h"
#include "spank/enter/login_shell.h"
#include "spank/enter/namespaces.h"
#include "spank/ipc/lend.h"

#define LENDER_LINK "lent"

static char directory[PATH_MAX] = LEND_DIRECTORY;
static char first_directory[PATH_MAX]; /* of the connection that lends to all, if it is another */
static struct local_name socket_name;
static bool lends; /* only to a container */
static bool host_has_tmux;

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
			 start_keep_process(target->fds[TARGET_TOOLS]));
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
	if (faccessat(session_directory, LENDER_LINK LEND_BASH_ENV, R_OK, 0) < 0)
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

/* Last in PATH, so that the image's own copy wins. Ours serves if the first one's step ends. */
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

void tools_offer(const struct target *target, struct list *environment, const char *command)
{
	AUTO_FREE char *script = memory_format("%s" LEND_BASH_ENV, directory);

	if (access(script, R_OK) < 0)
		return;
	if (lends && command && (strstr(command, "scp") || strstr(command, "rsync")))
		lend(environment, LEND_COPY);
	if (lends && target->facts.slurm_commands)
		lend(environment, LEND_SLURM);
	if (lends && host_has_tmux)
		lend(environment, LEND_TMUX);
	login_shell_keep_path(environment, script);
}
