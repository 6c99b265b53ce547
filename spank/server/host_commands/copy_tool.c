#include "spank/server/host_commands/copy_tool.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "common/util/child.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/search.h"
#include "common/util/variables.h"
#include "spank/server/container/snapshot.h"

/* Returns a socket from which the library can read the caller's place. */
static int offer_place(const struct command_request *request)
{
	struct target target;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return -1;

	AUTO_CLOSE int ours = ends[0];
	AUTO_CLOSE int its = ends[1];

	target_init(&target);
	snprintf(target.facts.place, sizeof(target.facts.place), "the container");

	const bool placed = snapshot_place(&target, request->caller) == 0;

	/* It has no use for the container's process ids, and signals must find it. */
	fd_close(&target.fds[TARGET_PID]);

	const bool sent = placed && target_send(ours, &target) == 0;

	target_close(&target);
	return sent ? fd_take(&its) : -1;
}

pid_t copy_tool_start(const struct server *server, struct command_request *request,
		      struct error *err)
{
	static const char *const of_the_image[] = { "LD_", "GCONV_PATH=", "OPENSSL_", NULL };
	const char *name = request->argv.items[0];
	AUTO_FREE char *program = search_program("/usr/bin:/bin:/usr/local/bin", name);
	AUTO_CLOSE int place = offer_place(request);

	if (!program)
		return error_set(
			err,
			"neither the image nor the node has %s; install it in the image, or use sftp",
			name);
	if (place < 0)
		return error_set(err, "cannot bring %s into the container: %s", name,
				 strerror(errno));
	variables_drop(&request->environment, of_the_image);
	variables_set(&request->environment, "LD_PRELOAD", fd_path(server->library).text);
	variables_set(&request->environment, ENTER_USER, server->owner.name);
	variables_set(&request->environment, ENTER_AT_ONCE, "1");

	/* Only the library hands it its streams, so it never works on the host's files. */
	const struct child tool = {
		.program = program,
		.argv = request->argv.items,
		.environment = request->environment.items,
		.fds = { -1, -1,
			 request->fds[LEND_STDERR], [ENTER_STDIN_FD] = request->fds[LEND_STDIN],
			 [ENTER_STDOUT_FD] = request->fds[LEND_STDOUT], [ENTER_TARGET_FD] = place },
		.fd_count = ENTER_TARGET_FD + 1,
	};

	return child_start(&tool, err);
}
