#include "shell.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/proto/exec.h"
#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "common/util/words.h"
#include "config.h"
#include "ending.h"
#include "exec_all.h"
#include "helper/connect/ssh_client.h"

/* A terminal's Ctrl-C reaches the shell too. csh, which alone sets $shell, has no trap. */
#define OUTLAST_CTRL_C "test -n \"$shell\" || trap : INT QUIT; "

static _Noreturn void become_ssh(const struct ssh_client *client)
{
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	signal(SIGPIPE, SIG_DFL);
	execve(SSH_PATH, client->argv.items, client->environment.items);
	if (errno == E2BIG)
		text_print(STDERR_FILENO,
			   "devssh: the command is longer than 128 KiB; put it in a script");
	else
		text_print(STDERR_FILENO,
			   "devssh: cannot run " SSH_PATH
			   ": %s; ask the admin to install the OpenSSH client",
			   strerror(errno));
	_exit(STATUS_FAILED);
}

static void add_command(struct ssh_client *client, const struct options *options)
{
	const char *directory = options->given[OPTION_DIRECTORY];
	const bool has_terminal = options->given[OPTION_TTY];
	AUTO_FREE char *words = words_quote(options->command);
	/* The shell stays, to turn a signal into a status, where ssh would say only 255. */
	AUTO_FREE char *command =
		memory_format("%s%s; exit", has_terminal ? OUTLAST_CTRL_C : "", words);

	/* With no escape character, a line of input that begins with ~ stays the command's. */
	if (has_terminal)
		list_add_all(&client->argv, (char *const[]){ "-tt", "-enone", NULL });
	list_add(&client->argv, "-oSendEnv=" EXEC_VARIABLES);
	variables_set(&client->environment, EXEC_ENDS_WITH_CLIENT, "1");
	variables_set(&client->environment, EXEC_DIRECTORY, directory);
	variables_set(&client->environment, EXEC_COMMAND, directory ? command : NULL);
	list_add(&client->argv, SSH_CLIENT_HOST);
	list_add(&client->argv, "%s", directory ? EXEC_IN_DIRECTORY : command);
}

enum status shell_run(struct invocation *call, struct error *err)
{
	const struct outcome *found = &call->found;
	const struct options *options = &call->options;
	struct route route;

	if (options->given[OPTION_ALL])
		return exec_all(call, err);
	if (!invocation_find_place(call, err))
		return found->status;

	const int connection = invocation_open_route(call, &route, err);

	if (connection < 0)
		return found->status;

	AUTO_FREE char *known_host = ssh_client_known_host(err);

	if (!known_host)
		return STATUS_FAILED;

	AUTO_SSH_CLIENT struct ssh_client client;
	/*
	 * After a terminal, ssh says that the connection has closed. The log level that hides this
	 * hides a refusal too, and only a client with MUNGE can ask the server for that.
	 */
	const bool is_quiet = options->given[OPTION_TTY] && call->cluster.uses_munge;

	if (ssh_client_prepare(&client, connection, known_host, err) < 0)
		return STATUS_FAILED;
	if (is_quiet)
		list_add(&client.argv, "-oLogLevel=ERROR");
	/* The locale is for the user's terminal. Any other command has the job's, as under --all. */
	list_add(&client.argv, "-oSendEnv=COLORTERM%s",
		 !options->command || options->given[OPTION_TTY] ? " LANG LC_*" : "");
	if (options->command)
		add_command(&client, options);
	else
		list_add(&client.argv, SSH_CLIENT_HOST);

	const pid_t ssh = fork();

	if (ssh == 0)
		become_ssh(&client);
	if (ssh < 0) {
		error_set(err, "cannot start ssh: %s; see ulimit -u", strerror(errno));
		return STATUS_FAILED;
	}
	ssh_client_hand_over(&client, ssh, NEVER);

	const int status = child_wait(ssh);

	if (status == SSH_FAILED && !ending_tell_of_job(call) && is_quiet)
		ending_tell_of_refusal(&route);
	_exit(status);
}
