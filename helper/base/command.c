#include "helper/base/command.h"

pid_t command_start(const struct child *child, struct error *err)
{
	const pid_t pid = child_start(child, err);

	if (pid < 0)
		error_set(err, "%s; put Slurm's commands in the PATH that `ssh LOGIN COMMAND` gets",
			  err->text);
	return pid;
}
