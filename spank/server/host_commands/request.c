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
	enum loan_kind kind;
} programs[] = {
	{ "scp", LOAN_COPY },	   { "rsync", LOAN_COPY },
	{ "sbatch", LOAN_SLURM },  { "squeue", LOAN_SLURM },
	{ "scancel", LOAN_SLURM }, { "sinfo", LOAN_SLURM },
	{ "sacct", LOAN_SLURM },   { "scontrol", LOAN_SLURM },
	{ "srun", LOAN_SLURM },	   { "devssh-resolve", LOAN_SLURM },
};

int loan_receive(struct loan *loan, int channel, pid_t caller, struct error *err)
{
	*loan = (struct loan){ .caller = caller };
	for (int i = 0; i < LEND_FD_COUNT; i++)
		loan->fds[i] = -1;
	if (fd_wait(channel, POLLIN, clock_now() + REQUEST_MS) < 0 ||
	    local_receive(channel, &(char){ 0 }, 0, loan->fds, LEND_FD_COUNT) < 0 ||
	    list_read(&loan->argv, loan->fds[LEND_ARGUMENTS]) < 0 ||
	    list_read(&loan->environment, loan->fds[LEND_ENVIRONMENT]) < 0)
		return error_set(err, "cannot read the command: %s", strerror(errno));
	if (loan->argv.count == 0)
		return error_set(err, "the command names no program");
	for (size_t i = 0; i < COUNT_OF(programs); i++)
		if (strcmp(loan->argv.items[0], programs[i].name) == 0)
			loan->kind = programs[i].kind;
	return 0;
}

void loan_close(struct loan *loan)
{
	for (int i = 0; i < LEND_FD_COUNT; i++)
		fd_close(&loan->fds[i]);
	list_free(&loan->argv);
	list_free(&loan->environment);
}
