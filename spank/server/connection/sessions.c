#include "sessions.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "spank/job/process/processes.h"

/* A supervisor serves one connection. Some of these may have ended. */
static struct processes sessions;

void sessions_add(int socket)
{
	struct ucred maker;
	struct process process;
	size_t unused = 0;

	if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &maker, &(socklen_t){ sizeof(maker) }) <
		    0 ||
	    !process_describe(&process, maker.pid))
		return;
	while (unused < sessions.count && process_runs(&sessions.items[unused]))
		unused++;
	if (unused < sessions.count)
		sessions.items[unused] = process;
	else
		*ARRAY_ADD(sessions.items, sessions.count) = process;
}

static void tell(pid_t session, enum audience audience, const char *text)
{
	AUTO_CLOSE int fd = process_open(session, "fd/2", O_WRONLY | O_NONBLOCK | O_NOCTTY);
	struct stat st;

	/* A terminal may be in raw mode. */
	if (fd >= 0 && isatty(fd))
		dprintf(fd, "\r\ndevssh: %s\r\n", text);
	else if (fd >= 0 && audience == TO_ALL_SESSIONS && fstat(fd, &st) == 0 &&
		 S_ISFIFO(st.st_mode))
		dprintf(fd, "devssh: %s\n", text);
}

void sessions_tell(enum audience audience, const char *text)
{
	for (size_t i = 0; i < sessions.count; i++)
		if (process_runs(&sessions.items[i]))
			tell(sessions.items[i].pid, audience, text);
}
