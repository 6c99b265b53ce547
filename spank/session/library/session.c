/* The start of each session: sshd's child changes to the home, then execs the shell or runs sftp. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent.h"
#include "command.h"
#include "common/proto/exec.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "entry.h"
#include "greeting.h"
#include "shell.h"
#include "shell_hooks.h"
#include "spank/session/environment.h"
#include "spank/session/land.h"
#include "tools.h"

static int real_chdir(const char *path)
{
	return (int)syscall(SYS_chdir, path);
}

static int real_execve(const char *path, char *const argv[], char *const envp[])
{
	return (int)syscall(SYS_execve, path, argv, envp);
}

STAND_IN int chdir(const char *path)
{
	if (!entry.entered || strcmp(path, ENTRY_PLACEHOLDER) != 0)
		return real_chdir(path);
	entry.in_session = true;
	land_take_limits(&entry.target);
	/* Where there is no home, the session stays in the task's directory. */
	if (!entry.home_hangs)
		real_chdir(entry_home());
	else
		text_print(
			STDERR_FILENO,
			"devssh: your home, %s, or the job's directory does not answer, so this session starts in %s",
			entry_home(), entry.directory);
	return 0;
}

/* A lent tmux suspends itself by this call. The shell waits for tmux's caller, so that must stop. */
STAND_IN int kill(pid_t pid, int number)
{
	const pid_t caller = entry.target.facts.tmux_caller;

	return (int)syscall(SYS_kill, caller && number == SIGTSTP && pid == getpid() ? caller : pid,
			    number);
}

static void name_directory(struct list *environment)
{
	AUTO_FREE char *directory = getcwd(NULL, 0);

	variables_set(environment, "PWD", directory);
}

/* Under ssh, a bash with no shell above it reads .bashrc even for a command, and not BASH_ENV. */
static void count_shell_level(struct list *environment)
{
	const char *level = variables_get(environment, "SHLVL");

	if (!level || strcmp(level, "0") == 0)
		variables_set(environment, "SHLVL", "1");
}

/* Follows common/proto/exec.h. Returns the command to run. */
static const char *obey_exec(const struct list *from_sshd, const char *command)
{
	const char *directory = variables_get(from_sshd, EXEC_DIRECTORY);
	const char *real_command = variables_get(from_sshd, EXEC_COMMAND);
	struct error err;

	if (variables_get(from_sshd, EXEC_ENDS_WITH_CLIENT))
		prctl(PR_SET_PDEATHSIG, SIGHUP);
	if (!directory || !real_command || strcmp(command, EXEC_IN_DIRECTORY) != 0)
		return command;
	if ((*directory != '/' && land_in_chosen_directory(entry.directory, &err) < 0) ||
	    land_in_chosen_directory(directory, &err) < 0) {
		text_print(STDERR_FILENO, "devssh: %s", err.text);
		_exit(EXEC_NO_DIRECTORY);
	}
	return real_command;
}

STAND_IN int execve(const char *path, char *const argv[], char *const envp[])
{
	if (!entry.in_session || strcmp(path, ENTRY_SHELL) != 0)
		return real_execve(path, argv, envp);

	AUTO_LIST struct list from_sshd = { 0 };

	list_add_all(&from_sshd, envp);

	struct list *environment = &entry.environment;
	const char *command = argv[1] ? obey_exec(&from_sshd, argv[2]) : NULL;
	AUTO_FREE char *shell = shell_choose(entry.target.facts.shell, environment);
	AUTO_FREE char *hooks = tools_shell_hooks();

	if (!command && isatty(STDIN_FILENO))
		real_chdir(entry.directory);
	greeting_print(command);
	environment_for_session(environment, envp);
	agent_name_socket(environment);
	/* With no directory of its own, tmux would turn to /tmp, and find another job's server. */
	variables_set(environment, "TMUX_TMPDIR",
		      *entry.shared.path ? entry.shared.path : "/dev/null");
	tools_offer(environment);
	variables_set(environment, "SHELL", shell);
	name_directory(environment);
	count_shell_level(environment);

	const char *program = hooks && access(shell, X_OK) == 0 ?
				      shell_hooks_install(environment, hooks, command) :
				      shell;

	command_run(program, shell, command, environment->items);
}
