#include "spank/enter/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/util/child.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/stand_in.h"
#include "common/util/text.h"
#include "spank/enter/entry.h"
#include "spank/ipc/oom.h"

static int pass_signals_on(pid_t child, const sigset_t *signals)
{
	int status = 0;

	while (waitpid(child, &status, WNOHANG) == 0) {
		const int number = sigwaitinfo(signals, NULL);

		if (number > 0 && number != SIGCHLD)
			kill(-child, number);
	}
	return status;
}

static void watch(int memory_events, bool ends_with_client)
{
	/* sshd has closed our copy, but has its own. */
	AUTO_FREE char *path = memory_format("/proc/%d/fd/%d", getppid(), memory_events);
	AUTO_CLOSE int events = open(path, O_RDONLY | O_CLOEXEC);
	const uint32_t kills = oom_kills(events);
	sigset_t all;
	sigset_t before;

	if (events < 0 && !ends_with_client)
		return;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);

	const pid_t child = fork();

	if (child <= 0) {
		if (child == 0)
			setsid();
		sigprocmask(SIG_SETMASK, &before, NULL);
		return;
	}
	if (ends_with_client)
		prctl(PR_SET_PDEATHSIG, SIGHUP);
	close(STDIN_FILENO);
	close(STDOUT_FILENO);

	const int status = pass_signals_on(child, &all);

	if (child_exit_status(status) == 128 + SIGKILL && oom_kills(events) > kills)
		text_print(STDERR_FILENO, "devssh: " OOM_NOTICE);
	_exit(stand_in_end_like(status));
}

void command_run(const char *shell, char *const *argv, char *const *environment,
		 const char *command)
{
	if (!isatty(STDIN_FILENO))
		watch(entry.memory_events, command && text_after(command, ENTER_ENDS_WITH_CLIENT));
	syscall(SYS_execve, shell, argv, environment);
	text_print(
		STDERR_FILENO,
		"devssh: cannot run %s: %s; an image needs a shell for all but sftp and forwards",
		shell, strerror(errno));
	_exit(127);
}
