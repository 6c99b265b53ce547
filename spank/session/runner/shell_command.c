#include "shell_command.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/text.h"
#include "spank/job/process/processes.h"
#include "spank/session/land.h"

enum { WORD_PATH = 1, WORD_ARGUMENTS };

/* Returns only on failure. */
static int become_shell(const struct command_request *request, struct error *err)
{
	char *const *words = request->argv.items;

	for (int fd = LEND_STDIN; fd <= LEND_STDERR; fd++)
		dup2(request->fds[fd], fd);
	if (land_process(&request->place, NULL, err) < 0)
		return -1;
	/* After the landing, so that a PID namespace shows the shell its own process group. */
	setsid();
	ioctl(STDIN_FILENO, TIOCSCTTY, 0);
	fd_close_from(STDERR_FILENO + 1);
	execve(words[WORD_PATH], words + WORD_ARGUMENTS, request->environment.items);
	return error_set(err,
			 "cannot run %s: %s; an image needs a shell for all but sftp and forwards",
			 words[WORD_PATH], strerror(errno));
}

pid_t shell_command_start(const struct command_request *request, struct error *err)
{
	if (request->argv.count <= WORD_ARGUMENTS)
		return error_set(err, "the command names no shell");
	if (*request->place.facts.refusal.text)
		return error_set(err, "%s", request->place.facts.refusal.text);

	const pid_t pid = fork();

	if (pid == 0) {
		become_shell(request, err);
		text_print(STDERR_FILENO, "devssh: %s", err->text);
		_exit(LEND_CANNOT_RUN);
	}
	return pid < 0 ?
		       error_set(err, "cannot fork: %s; see the job's ulimit -u", strerror(errno)) :
		       pid;
}

pid_t shell_command_to_signal(pid_t child)
{
	if (getsid(child) == child)
		return -child;

	/* In a PID namespace the shell is further down: the oldest that leads a session. */
	AUTO_PROCESSES struct processes below = processes_below(child);
	const struct process *shell = NULL;

	for (size_t i = 0; i < below.count; i++) {
		const struct process *process = &below.items[i];

		if (process->session == process->pid && (!shell || process->start < shell->start))
			shell = process;
	}
	return shell ? -shell->pid : child;
}
