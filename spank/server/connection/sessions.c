#include "sessions.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/text.h"
#include "spank/job/process/processes.h"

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

	/* A terminal may be in raw mode. */
	if (fd >= 0 && isatty(fd))
		dprintf(fd, "\r\ndevssh: %s\r\n", text);
	else if (fd >= 0 && in_pipes_too && fstat(fd, &st) == 0 && S_ISFIFO(st.st_mode))
		dprintf(fd, "devssh: %s\n", text);
}

static void tell_each(const char *text, bool in_pipes_too)
{
	AUTO_PROCESSES struct processes all = processes_below(getpid());

	for (size_t i = 0; i < all.count; i++)
		if (leads_session(&all, &all.items[i]))
			tell(all.items[i].pid, text, in_pipes_too);
}

void sessions_tell_terminals(const char *text)
{
	tell_each(text, false);
}

void sessions_tell_all(const char *text)
{
	tell_each(text, true);
}
