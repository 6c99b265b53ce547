#include "spank/server/connection/end_sessions.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/text.h"
#include "spank/server/base/processes.h"

static bool is_sshd(const struct process *process)
{
	return process && text_after(process->name, "sshd");
}

static void tell(pid_t session, const char *reason)
{
	AUTO_CLOSE int fd = process_open(session, "fd/2", O_WRONLY | O_NONBLOCK | O_NOCTTY);
	struct stat st;

	/* Never into a file that the user sent stderr to. A terminal may be in raw mode. */
	if (fd >= 0 && isatty(fd))
		dprintf(fd, "\r\ndevssh: %s\r\n", reason);
	else if (fd >= 0 && fstat(fd, &st) == 0 && S_ISFIFO(st.st_mode))
		dprintf(fd, "devssh: %s\n", reason);
}

void end_sessions(const char *reason)
{
	AUTO_PROCESSES struct processes all = processes_below();

	for (size_t i = 0; i < all.count; i++) {
		const struct process *process = &all.items[i];

		/* sshd is spared, to carry the last words. */
		if (is_sshd(process) || !processes_descends(&all, process, getpid()))
			continue;
		if (process->session == process->pid &&
		    is_sshd(processes_find(&all, process->parent)))
			tell(process->pid, reason);
		kill(process->pid, SIGHUP);
		kill(process->pid, SIGTERM);
	}
}
