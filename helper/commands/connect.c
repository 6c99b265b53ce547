#include "connect.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/stream/relay.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "ending.h"
#include "helper/connect/pass_fd.h"
#include "helper/connect/route.h"

/* Whether we are the command of an ssh to the login node, and were not typed there or in a job. */
static bool is_first_hop(void)
{
	return getenv("SSH_CONNECTION") && !getenv("SSH_TTY") && !getenv("SLURM_JOB_ID");
}

static enum status connect_job(struct invocation *call, struct error *err)
{
	struct route route;

	if (!invocation_find_place(call, err))
		return call->found.status;

	const int fd = invocation_open_route(call, &route, err);
	const int64_t began = clock_now();

	if (fd < 0)
		return call->found.status;
	if (call->options.given[OPTION_PASS_FD])
		return pass_fd_send(fd, err) < 0 ? STATUS_FAILED : STATUS_OK;
	/* End any line that a .bashrc has begun. SSH allows lines before the server's first. */
	if (call->is_first_hop)
		fd_write_all(STDOUT_FILENO, "\r\n", 2);
	if (relay_run(STDIN_FILENO, STDOUT_FILENO, fd))
		ending_tell(call, &route, began);
	return STATUS_OK;
}

enum status connect_run(struct invocation *call, struct error *err)
{
	struct submit_request *submission = &call->submission;
	struct attempts attempts = { .fd = -1 };

	if (call->options.given[OPTION_PASS_FD] && pass_fd_check(err) < 0)
		return STATUS_USAGE;
	call->is_first_hop = is_first_hop();
	if (submission->is_saved) {
		attempts_open(&attempts, call->cluster.name, submission->saved_job.text);
		submission->attempts = &attempts;
	}

	const enum status status = connect_job(call, err);

	submission->attempts = NULL;
	attempts_close(&attempts);
	return status;
}

static enum status print_endpoint(struct invocation *call, char between, struct error *err)
{
	const struct outcome *found = &call->found;
	struct endpoint endpoint;

	call->options.job.may_attach = false;
	if (!invocation_find_place(call, err))
		return found->status;
	/* Only the hello can carry such a place, so the session would land somewhere else. */
	if (!places_are_plain(&found->places)) {
		error_set(
			err,
			"%s needs --connect; use that in the ProxyCommand, or give the job --devssh-place",
			found->places.container ? "the name JOB.container" :
						  "a rank, a step or the host");
		return STATUS_USAGE;
	}
	if (found->status != STATUS_OK) {
		*err = found->message;
		return found->status;
	}
	if (endpoint_find(&endpoint, &found->server, err) < 0)
		return STATUS_FAILED;
	fprintf(call->out, "%s%c%u\n", endpoint.host, between, endpoint.port);
	return STATUS_OK;
}

enum status connect_print_endpoint(struct invocation *call, struct error *err)
{
	return print_endpoint(call, ':', err);
}

enum status connect_print_nc(struct invocation *call, struct error *err)
{
	return print_endpoint(call, ' ', err);
}
