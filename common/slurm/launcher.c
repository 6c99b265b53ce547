#include "common/slurm/launcher.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/slurm/cluster.h"
#include "common/slurm/command.h"
#include "common/slurm/guard.h"
#include "common/slurm/srun_command.h"
#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"

#define LAST_WORDS_MS 2000

int launcher_start(struct launcher *launcher, const struct launcher_request *request,
		   struct error *err)
{
	AUTO_JOBS struct jobs jobs = { 0 };
	AUTO_SRUN_COMMAND struct srun_command command = { 0 };
	AUTO_FREE char *srun = command_find("srun");
	AUTO_CLOSE int errors = fd_from_bytes("", 0);
	int pair[2];

	if (!srun)
		return error_set(
			err,
			"cannot run srun: %s; print the stanza again with --ssh-config, in a shell that has Slurm's commands",
			strerror(ENOENT));
	if (cluster_load_job_detail(&jobs, request->job, err) < 0)
		return guard_explain(err);
	if (jobs.count == 0)
		return error_set(err, "job %u has ended; see sacct", request->job);
	if (errors < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
		return error_set(err, "cannot prepare to run srun: %s", strerror(errno));

	AUTO_CLOSE int ours = pair[0];
	AUTO_CLOSE int theirs = pair[1];

	srun_command_make(&command, request, &jobs);

	const struct child child = { .argv = command.argv.items,
				     .environment = command.environment.items,
				     .fds = { theirs, theirs, errors },
				     .fd_count = 3,
				     .own_session = true,
				     .program = srun };
	const pid_t pid = child_start(&child, err);

	if (pid < 0)
		return -1;
	*launcher = (struct launcher){ .pid = pid,
				       .stream = fd_take(&ours),
				       .errors = fd_take(&errors) };
	return 0;
}

/* The task's own line beats Slurm's first, from which its later ones follow. */
struct error launcher_cause(const char *said)
{
	AUTO_FREE char *copy = memory_format("%s", said);
	struct error cause = { "" };

	for (char *rest = copy; rest;) {
		const char *line = strsep(&rest, "\r\n");
		const bool is_ours = text_after(line, "devssh: ");

		if (is_ours || !*cause.text)
			error_set(&cause, "%s", line);
		if (is_ours)
			break;
	}
	return cause;
}

/* Returns srun's exit status, or -1 if it still runs at the deadline. */
static int end(struct launcher *launcher, int64_t deadline)
{
	char unwanted[4096];
	bool ended = false;

	shutdown(launcher->stream, SHUT_WR);
	while (!ended && fd_wait(launcher->stream, POLLIN, deadline) == 0)
		ended = read(launcher->stream, unwanted, sizeof(unwanted)) <= 0;
	fd_close(&launcher->stream);
	return ended ? child_wait(launcher->pid) : -1;
}

void launcher_finish(struct launcher *launcher)
{
	end(launcher, clock_now() + LAUNCHER_ANSWER_MS);
	fd_close(&launcher->errors);
}

static int explain_silence(struct error *err)
{
	return error_set(
		err, "srun has not answered in %d s; see sinfo for the node's state, and try again",
		LAUNCHER_ANSWER_MS / 1000);
}

int launcher_give_up(struct launcher *launcher, struct error *err)
{
	char said[8192] = "";
	const int status = end(launcher, clock_now() + LAST_WORDS_MS);
	const ssize_t length = pread(launcher->errors, said, sizeof(said) - 1, 0);

	fd_close(&launcher->errors);
	*err = launcher_cause(length > 0 ? said : "");
	if (*err->text)
		return -1;
	if (status < 0)
		return explain_silence(err);
	return error_set(
		err,
		"srun ended with status %d and no answer; ask the admin whether the node has devssh",
		status);
}

enum launcher_answer launcher_await(struct launcher *launcher, const char *prefix, int64_t deadline,
				    struct error *err)
{
	char *text = launcher->line.text;

	while (fd_wait(launcher->stream, POLLIN, deadline) == 0) {
		char byte;

		/* One at a time, since what follows the line is the caller's. */
		if (read(launcher->stream, &byte, 1) <= 0) {
			launcher_give_up(launcher, err);
			return LAUNCHER_ENDED;
		}
		if (byte != '\n') {
			if (launcher->line_used < sizeof(launcher->line.text) - 1)
				text[launcher->line_used++] = byte;
			continue;
		}
		text[launcher->line_used] = '\0';
		launcher->line_used = 0;
		if (text_after(text, prefix))
			return LAUNCHER_LINE;
	}
	explain_silence(err);
	return LAUNCHER_LATE;
}
