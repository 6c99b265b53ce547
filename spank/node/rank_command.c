#include "rank_command.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/proto/exec.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "common/util/worker.h"
#include "spank/job/choose_target.h"
#include "spank/job/gpus/gpus.h"
#include "spank/job/ranks/running_program.h"
#include "spank/session/environment.h"
#include "spank/session/land.h"
#include "spank/session/oom.h"

#define CANNOT_ENTER 255
#define CANNOT_RUN 126
#define NOT_FOUND 127

static const char *home_of(const struct target *target, const struct list *environment)
{
	const char *home = variables_get(environment, "HOME");

	return home && *home ? home : target->facts.home;
}

static int run(const struct job_context *job, const struct ranked_process *rank,
	       char *const *command, const char *directory, struct error *err)
{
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
	if (land_process(&target, directory ? NULL : home_of(&target, &environment), err) < 0)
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

pid_t rank_command_start(const struct job_context *job, const struct ranked_process *rank,
			 char *const *command, const char *directory, int output, int errors)
{
	AUTO_CLOSE int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
	const int kept[] = { input, output, errors, job->environment };
	const pid_t pid = worker_start(NULL, "devssh-exec", kept, COUNT_OF(kept));
	struct error err;

	/* On both sides, so that the group is there for whichever comes first. */
	if (pid >= 0)
		setpgid(pid, pid);
	if (pid != 0)
		return pid;
	oom_go_first();
	dup2(input, STDIN_FILENO);
	dup2(output, STDOUT_FILENO);
	dup2(errors, STDERR_FILENO);

	const int status = run(job, rank, command, directory, &err);

	text_print(STDERR_FILENO, "devssh: %s", err.text);
	_exit(status);
}
