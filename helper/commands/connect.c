#include "connect.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/stream/relay.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "ending.h"
#include "helper/connect/pass_fd.h"
#include "helper/connect/route.h"

/* The command of an ssh to the login node, as opposed to one typed there or in a job. */
static bool is_first_hop(void)
{
	return getenv("SSH_CONNECTION") && !getenv("SSH_TTY") && !getenv("SLURM_JOB_ID");
}

enum status connect_run(struct invocation *call, struct error *err)
{
	const bool passes_fd = call->options.given[OPTION_PASS_FD];
	const struct outcome *found = &call->found;
	struct route route;

	if (passes_fd && pass_fd_check(err) < 0)
		return STATUS_USAGE;
	if (!invocation_find_place(call, err))
		return found->status;

	const struct attachment attachment = { &call->cluster, invocation_elsewhere(call),
					       &found->destination };
	const int fd = route_open(&route, found, places_purpose(&found->places), &call->cluster,
				  attachment.elsewhere, err);
	const int64_t began = clock_now();

	if (fd < 0)
		return STATUS_FAILED;
	if (passes_fd)
		return pass_fd_send(fd, err) < 0 ? STATUS_FAILED : STATUS_OK;
	/* Ends whatever a .bashrc has printed. SSH allows other lines before its own first. */
	if (is_first_hop())
		fd_write_all(STDOUT_FILENO, "\r\n", 2);
	if (relay_run(STDIN_FILENO, STDOUT_FILENO, fd))
		ending_tell(&route, found, &attachment, began);
	return STATUS_OK;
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
	return invocation_print(memory_format("%s%c%u\n", endpoint.host, between, endpoint.port),
				err);
}

enum status connect_print_endpoint(struct invocation *call, struct error *err)
{
	return print_endpoint(call, ':', err);
}

enum status connect_print_nc(struct invocation *call, struct error *err)
{
	return print_endpoint(call, ' ', err);
}
