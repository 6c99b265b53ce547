#include "rank_command.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "common/proto/exec.h"
#include "common/proto/node.h"
#include "common/util/clock.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "exec.h"
#include "spank/job/choose_target.h"
#include "spank/job/container/home.h"
#include "spank/job/gpus/gpus.h"
#include "spank/job/ranks/running_program.h"
#include "spank/session/environment.h"
#include "spank/session/land.h"

#define CANNOT_ENTER 255
#define CANNOT_RUN 126
#define NOT_FOUND 127

/* Returns only on failure, with the exit status. */
static int become_command(const struct verb_call *call, const struct ranked_process *rank,
			  struct error *err)
{
	const struct job_context *job = &call->job;
	const char *directory = text_after(*call->words, NODE_EXEC_DIRECTORY);
	char *const *command = call->words + (directory != NULL);
	AUTO_LIST struct list environment = { 0 };
	struct target target;

	choose_target_of_rank(&target, job, rank);
	*err = target.facts.refusal;
	if (*err->text)
		return CANNOT_ENTER;

	const struct gpus gpus = gpus_of_target(job, &target);

	running_program_follow(&target, job);
	list_read(&environment, target.fds[TARGET_ENVIRONMENT]);
	gpus_select(job, &environment, gpus, STDERR_FILENO);
	if (land_process(&target, directory ? NULL : home_path(&target, &environment), err) < 0)
		return CANNOT_ENTER;
	if (directory && land_in_chosen_directory(directory, err) < 0)
		return EXEC_NO_DIRECTORY;

	AUTO_FREE char *here = getcwd(NULL, 0);

	environment_for_session(&environment, (char *const[]){ NULL });
	variables_set(&environment, "PWD", here);
	environ = environment.items;
	execvp(command[0], command);
	error_set(err, "cannot run %s: %s; name a program that is in this rank's PATH", command[0],
		  strerror(errno));
	return errno == ENOENT ? NOT_FOUND : CANNOT_RUN;
}

static int run(const struct verb_call *call, const struct ranks *ranks,
	       const struct ranked_process *rank)
{
	struct error err;
	const int status = become_command(call, rank, &err);

	(void)ranks;
	text_print(STDERR_FILENO, "devssh: %s", err.text);
	return status;
}

int rank_command_on_all(const struct verb_call *call, struct error *err)
{
	if (!*call->words || (!call->words[1] && text_after(*call->words, NODE_EXEC_DIRECTORY)))
		return error_set(err, "there is no command to run; use devssh exec --all");
	exec_run(&(struct exec_plan){ call, RANK_NONE, run, NEVER });
	return 0;
}
