#include "helper/commands/shell.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#include "common/util/memory.h"
#include "config.h"
#include "helper/base/words.h"
#include "helper/connect/ssh_client.h"
#include "spank/ipc/target.h"

int shell_run(int connection, char *const *command, struct error *err)
{
	__attribute__((cleanup(ssh_client_free))) struct ssh_client client = { 0 };
	AUTO_FREE char *quoted = command ? words_quote(command) : NULL;

	if (ssh_client_prepare(&client, connection, err) < 0)
		return -1;
	list_add_all(&client.argv, (char *const[]){ "-oSendEnv=COLORTERM", SSH_CLIENT_HOST, NULL });
	/* The shell stays, to turn a signal into a status, where ssh would say only 255. */
	if (quoted)
		list_add(&client.argv, ENTER_ENDS_WITH_CLIENT "%s; exit", quoted);
	signal(SIGPIPE, SIG_DFL);
	execve(SSH_PATH, client.argv.items, client.environment.items);
	if (errno == E2BIG)
		return error_set(err, "the command is longer than 128 KiB; put it in a script");
	return error_set(err,
			 "cannot run " SSH_PATH ": %s; ask the admin to install the OpenSSH client",
			 strerror(errno));
}
