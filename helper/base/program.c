#include "program.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/worker.h"
#include "config.h"
#include "status.h"

/* Prefers the installed path if it leads to this file: a link there may outlast an upgrade. */
char *program_path(void)
{
	static const char installed[] = BINDIR "/" PROGRAM;
	AUTO_FREE char *running = realpath("/proc/self/exe", NULL);
	AUTO_FREE char *target = realpath(installed, NULL);

	if (running && strcmp(basename(running), "devssh") == 0) {
		AUTO_FREE char *beside = running;

		running = memory_format("%s-resolve", beside);
	}
	if (!running || (target && strcmp(running, target) == 0))
		return memory_format("%s", installed);
	return memory_format("%s", running);
}

int program_start(struct program_run *run, struct child child, struct error *err)
{
	AUTO_CLOSE int output = child.fds[STDOUT_FILENO] = fd_from_bytes("", 0);
	AUTO_CLOSE int errors = child.fds[STDERR_FILENO] = fd_from_bytes("", 0);
	const pid_t pid = child_start(&child, err);

	if (pid < 0)
		return -1;
	*run = (struct program_run){ pid, fd_take(&output), fd_take(&errors) };
	return 0;
}

bool program_has_ended(pid_t pid, int64_t deadline)
{
	for (struct worker child = { pid, -1 }; worker_runs(&child); clock_sleep(GLANCE_MS))
		if (clock_now() >= deadline)
			return false;
	return true;
}

static struct error take_as_line(int file)
{
	AUTO_CLOSE int fd = file;
	struct error line = { 0 };
	const off_t room = sizeof(line.text) - 1;
	const off_t size = lseek(fd, 0, SEEK_END);
	const ssize_t length = pread(fd, line.text, room, size > room ? size - room : 0);
	size_t used = 0;

	for (ssize_t i = 0; i < length; i++)
		if (line.text[i] != '\r' && (line.text[i] != '\n' || i + 1 < length))
			line.text[used++] = (char)(line.text[i] == '\n' ? ' ' : line.text[i]);
	line.text[used] = '\0';
	return line;
}

struct program_result program_finish(struct program_run *run)
{
	kill(run->pid, SIGKILL);

	const int status = child_wait(run->pid);

	return (struct program_result){ status, take_as_line(run->output),
					take_as_line(run->errors) };
}
