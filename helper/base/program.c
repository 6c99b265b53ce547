#include "program.h"

#include <stdlib.h>
#include <string.h>

#include "common/slurm/command.h"
#include "common/util/memory.h"
#include "config.h"
#include "status.h"

/* The installed name if that leads here, since a link may outlast the file that it points to. */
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

pid_t program_start_slurm(const struct child *child, struct error *err)
{
	AUTO_FREE char *program = command_find(child->argv[0]);
	struct child found = *child;

	found.program = program;

	const pid_t pid = child_start(&found, err);

	if (pid < 0)
		error_set(
			err,
			"%s; print the stanza again with --ssh-config, in a shell that has Slurm's commands",
			err->text);
	return pid;
}
