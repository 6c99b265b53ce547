#include "command.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/proto/lend_client.h"
#include "common/proto/runner.h"
#include "common/util/list.h"
#include "common/util/stand_in.h"
#include "common/util/text.h"
#include "entry.h"

#define SESSION_LOST 255

/* A terminal controls one session at a time. Giving it up sends SIGHUP to our own group. */
static void give_up_terminal(void)
{
	signal(SIGHUP, SIG_IGN);
	ioctl(STDIN_FILENO, TIOCNOTTY);
	signal(SIGHUP, SIG_DFL);
}

void command_run(const char *program, const char *shell, const char *command,
		 char *const *environment)
{
	struct list request = { 0 };

	if (command && strcmp(command, ENTER_SFTP) == 0) {
		list_add(&request, RUNNER_SFTP);
	} else {
		list_add(&request, RUNNER_SHELL);
		list_add(&request, "%s", program);
		/* Never a login shell, as the job has its environment already. */
		list_add(&request, "%s", basename(shell));
		if (command)
			list_add_all(&request, (char *const[]){ "-c", (char *)command, NULL });
	}
	prctl(PR_SET_NAME, "devssh-wait");
	if (isatty(STDIN_FILENO))
		give_up_terminal();

	const int channel = lend_client_request(entry.runner.text, request.items, environment);

	if (channel < 0) {
		text_print(STDERR_FILENO, "devssh: cannot start the session: %s; connect again",
			   strerror(errno));
		_exit(SESSION_LOST);
	}
	/* The client must see the program close these. stderr stays, for the server's notices. */
	close(STDIN_FILENO);
	close(STDOUT_FILENO);

	const int status = lend_client_await(channel);

	if (status >= 0)
		_exit(stand_in_end_like(status));
	text_print(STDERR_FILENO, "devssh: the step of this session was killed; connect again");
	_exit(SESSION_LOST);
}
