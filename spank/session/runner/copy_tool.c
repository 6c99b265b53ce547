#include "copy_tool.h"

#include <errno.h>
#include <string.h>

#include "common/proto/runner.h"
#include "common/util/child.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/search.h"
#include "common/util/variables.h"
#include "config.h"
#include "spank/job/choose_target.h"
#include "spank/job/debugger.h"
#include "spank/job/process/processes.h"

/* tmux's panes are like sessions, so it needs more of its place than a copy does. */
static void prepare_tmux(struct list *argv, const struct job_context *job,
			 struct command_request *request)
{
	struct list *environment = &request->environment;
	struct target *place = &request->place;

	place->fds[TARGET_ENVIRONMENT] = list_write(environment->items);
	place->facts.may_trace = debugger_gets_capability(job, place);
	place->facts.shared = choose_target_directory(place, job);
	place->facts.tmux_caller = process_inner_pid(request->caller);
	/* For the user's own terminfo. Once tmux has moved, it takes the session's variables back. */
	variables_set(environment, "HOME", job->owner.home);
	/* Images seldom name a locale, and tmux would then draw all but ASCII as underscores. */
	if (!variables_get(environment, "LC_ALL") && !variables_get(environment, "LC_CTYPE") &&
	    !variables_get(environment, "LANG"))
		list_add(argv, "-u");
}

/* The caller frees it. Distributions keep sftp-server outside PATH. */
static char *find_on_host(const char *name)
{
	return search_program(strcmp(name, RUNNER_SFTP) == 0 ? SFTP_DIRS : LEND_HOST_PATH, name);
}

pid_t copy_tool_start(const struct job_context *job, struct command_request *request,
		      struct error *err)
{
	static const char *const of_the_image[] = { "LD_", "GCONV_PATH=", "LOCPATH=", "OPENSSL_",
						    NULL };
	const char *name = request->argv.items[0];
	AUTO_FREE char *program = find_on_host(name);
	AUTO_LIST struct list argv = { 0 };

	if (!program)
		return error_set(err,
				 "neither the image nor the node has %s; install it in the image%s",
				 name, request->kind == TOOL_COPY ? ", or use sftp" : "");
	list_add(&argv, "%s", name);
	if (request->kind == TOOL_TMUX)
		prepare_tmux(&argv, job, request);
	else
		/* A copy has no use for the container's process ids. */
		fd_close(&request->place.fds[TARGET_PID]);
	list_add_all(&argv, request->argv.items + 1);

	AUTO_CLOSE int place = target_offer(&request->place);

	if (place < 0)
		return error_set(err, "cannot bring %s into the container: %s", name,
				 strerror(errno));
	variables_drop(&request->environment, of_the_image);
	variables_set(&request->environment, "LD_PRELOAD", fd_path(job->library).text);
	variables_set(&request->environment, ENTER_USER, job->owner.name);
	variables_set(&request->environment, ENTER_AT_ONCE,
		      strcmp(name, RUNNER_SFTP) == 0 ? ENTER_AT_LOOKUP : "1");

	/* Only the library hands it its streams, so it never works on the host's files. */
	const struct child tool = {
		.program = program,
		.argv = argv.items,
		.environment = request->environment.items,
		.fds = { -1, -1,
			 request->fds[LEND_STDERR], [ENTER_STDIN_FD] = request->fds[LEND_STDIN],
			 [ENTER_STDOUT_FD] = request->fds[LEND_STDOUT], [ENTER_TARGET_FD] = place },
		.fd_count = ENTER_TARGET_FD + 1,
		.own_session = request->kind == TOOL_TMUX,
	};

	return child_start(&tool, err);
}
