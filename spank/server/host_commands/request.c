#include "spank/server/host_commands/request.h"

#include <errno.h>
#include <poll.h>
#include <string.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"

#define REQUEST_MS 5000

/* Makefile.am installs a link for each. */
static const struct {
	const char *name;
	enum tool_kind kind;
} programs[] = {
	{ "scp", TOOL_COPY },	   { "rsync", TOOL_COPY },
	{ "sbatch", TOOL_SLURM },  { "squeue", TOOL_SLURM },
	{ "scancel", TOOL_SLURM }, { "sinfo", TOOL_SLURM },
	{ "sacct", TOOL_SLURM },   { "scontrol", TOOL_SLURM },
	{ "srun", TOOL_SLURM },	   { "devssh-resolve", TOOL_SLURM },
};

int run_receive(struct command_request *request, int channel, pid_t caller, struct error *err)
{
	*request = (struct command_request){ .caller = caller };
	for (int i = 0; i < LEND_FD_COUNT; i++)
		request->fds[i] = -1;
	if (fd_wait(channel, POLLIN, clock_now() + REQUEST_MS) < 0 ||
	    local_receive(channel, &(char){ 0 }, 0, request->fds, LEND_FD_COUNT) < 0 ||
	    list_read(&request->argv, request->fds[LEND_ARGUMENTS]) < 0 ||
	    list_read(&request->environment, request->fds[LEND_ENVIRONMENT]) < 0)
		return error_set(err, "cannot read the command: %s", strerror(errno));
	if (request->argv.count == 0)
		return error_set(err, "the command names no program");
	for (size_t i = 0; i < COUNT_OF(programs); i++)
		if (strcmp(request->argv.items[0], programs[i].name) == 0)
			request->kind = programs[i].kind;
	return 0;
}

void run_close(struct command_request *request)
{
	for (int i = 0; i < LEND_FD_COUNT; i++)
		fd_close(&request->fds[i]);
	list_free(&request->argv);
	list_free(&request->environment);
}
