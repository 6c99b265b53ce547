#include "rank_command.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "spank/job/choose_target.h"
#include "spank/job/gpus/gpus.h"
#include "spank/job/process/children.h"
#include "spank/job/process/processes.h"
#include "spank/job/ranks/running_program.h"
#include "spank/session/environment.h"
#include "spank/session/namespaces.h"
#include "spank/session/oom.h"

#define CANNOT_ENTER 255
#define CANNOT_RUN 126
#define NOT_FOUND 127

static void enter_directory(const struct target *target, struct list *environment)
{
	const char *home = variables_get(environment, "HOME");

	if (chdir(home && *home ? home : target->facts.home) < 0)
		namespaces_enter_directory(target);

	AUTO_FREE char *directory = getcwd(NULL, 0);

	variables_set(environment, "PWD", directory);
}

static int run(const struct job_context *job, const struct ranked_process *rank,
	       char *const *command, struct error *err)
{
	AUTO_LIST struct list environment = { 0 };
	struct target target;

	choose_target_of_rank(&target, job, rank);
	*err = target.facts.refusal;
	if (*err->text)
		return CANNOT_ENTER;

	const struct gpus gpus = gpus_of_target(job, &target);
	AUTO_FREE char *pid = memory_format("%d", process_inner_pid(target.facts.pid));

	running_program_follow(&target, job);
	list_read(&environment, target.fds[TARGET_ENVIRONMENT]);
	gpus_select(job, &environment, gpus, STDERR_FILENO);
	if (namespaces_join(&target, err) < 0)
		return CANNOT_ENTER;
	sched_setaffinity(0, sizeof(target.facts.cpus), &target.facts.cpus);
	target_apply_limits(&target);
	environment_for_session(&environment, (char *const[]){ NULL });
	enter_directory(&target, &environment);
	variables_set(&environment, "DEVSSH_PID", pid);
	children_restore_signals();
	environ = environment.items;
	execvp(command[0], command);
	error_set(err, "cannot run %s: %s; name a program that is in this rank's PATH", command[0],
		  strerror(errno));
	return errno == ENOENT ? NOT_FOUND : CANNOT_RUN;
}

pid_t rank_command_start(const struct job_context *job, const struct ranked_process *rank,
			 char *const *command, int output, int errors)
{
	AUTO_CLOSE int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
	const int kept[] = { input, output, errors, job->environment };
	const pid_t pid = children_fork(NULL, "devssh-exec", kept, COUNT_OF(kept));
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

	const int status = run(job, rank, command, &err);

	text_print(STDERR_FILENO, "devssh: %s", err.text);
	_exit(status);
}
