#include "spank/server/connection/sessions.h"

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

static bool leads_session(const struct processes *all, const struct process *process)
{
	return process->session == process->pid && !is_sshd(process) &&
	       is_sshd(processes_find(all, process->parent));
}

static void tell(pid_t session, const char *text, bool in_pipes_too)
{
	AUTO_CLOSE int fd = process_open(session, "fd/2", O_WRONLY | O_NONBLOCK | O_NOCTTY);
	struct stat st;

	/* Never into a file that the user sent stderr to. A terminal may be in raw mode. */
	if (fd >= 0 && isatty(fd))
		dprintf(fd, "\r\ndevssh: %s\r\n", text);
	else if (fd >= 0 && in_pipes_too && fstat(fd, &st) == 0 && S_ISFIFO(st.st_mode))
		dprintf(fd, "devssh: %s\n", text);
}

static void tell_each(const struct processes *all, const char *text, bool in_pipes_too)
{
	for (size_t i = 0; i < all->count; i++)
		if (leads_session(all, &all->items[i]))
			tell(all->items[i].pid, text, in_pipes_too);
}

void sessions_tell_terminals(const char *text)
{
	AUTO_PROCESSES struct processes all = processes_below(getpid());

	tell_each(&all, text, false);
}

void sessions_end(const char *reason)
{
	AUTO_PROCESSES struct processes all = processes_below(getpid());

	tell_each(&all, reason, true);
	for (size_t i = 0; i < all.count; i++) {
		/* sshd is spared, to carry the last words. */
		if (is_sshd(&all.items[i]))
			continue;
		kill(all.items[i].pid, SIGHUP);
		kill(all.items[i].pid, SIGTERM);
	}
}
