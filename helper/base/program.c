#include "helper/base/program.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "common/util/memory.h"
#include "helper/base/status.h"

/* The installed name if that leads here, since a link may outlast the file that it points to. */
char *program_path(void)
{
	static const char installed[] = BINDIR "/" PROGRAM;
	AUTO_FREE char *running = realpath("/proc/self/exe", NULL);
	AUTO_FREE char *target = realpath(installed, NULL);

	if (!running || (target && strcmp(running, target) == 0))
		return memory_format("%s", installed);
	return memory_format("%s", running);
}

void program_raise_file_limit(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

pid_t program_start_slurm(const struct child *child, struct error *err)
{
	const pid_t pid = child_start(child, err);

	if (pid < 0)
		error_set(err, "%s; put Slurm's commands in the PATH that `ssh LOGIN COMMAND` gets",
			  err->text);
	return pid;
}
