/* devssh-lend: stands in for a program of the host's. It is static, so that it runs in any image. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/list.h"
#include "common/util/local.h"
#include "common/util/stand_in.h"
#include "common/util/text.h"
#include "spank/ipc/lend.h"

static int catch_signals(void)
{
	static const int passed_on[] = { SIGHUP,  SIGINT,  SIGQUIT,  SIGTERM, SIGUSR1,
					 SIGUSR2, SIGALRM, SIGWINCH, SIGTSTP, SIGCONT };
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < COUNT_OF(passed_on); i++) {
		struct sigaction action;

		/* What nohup has us ignore must not reach the program either. */
		if (sigaction(passed_on[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&signals, passed_on[i]);
	}
	sigprocmask(SIG_BLOCK, &signals, NULL);
	return signalfd(-1, &signals, SFD_CLOEXEC);
}

static int send_request(char **argv)
{
	int fds[LEND_FD_COUNT];

	for (int fd = LEND_STDIN; fd <= LEND_STDERR; fd++)
		fds[fd] = fcntl(fd, F_GETFD) < 0 ? -1 : fd;

	const char *name = getenv(LEND_SOCKET);
	AUTO_CLOSE int server = local_connect(name ? name : "", SOCK_SEQPACKET, NULL);
	AUTO_CLOSE int arguments = list_write(argv);
	AUTO_CLOSE int environment = list_write(environ);

	fds[LEND_ARGUMENTS] = arguments;
	fds[LEND_ENVIRONMENT] = environment;
	return server < 0 || local_send(server, "", 0, fds, LEND_FD_COUNT) < 0 ? -1 :
										 fd_take(&server);
}

static void pass_signal_on(int signals, int server)
{
	struct signalfd_siginfo info;

	if (read(signals, &info, sizeof(info)) != (ssize_t)sizeof(info))
		return;

	const int number = info.ssi_signo == SIGTSTP ? SIGSTOP : (int)info.ssi_signo;

	local_send(server, &number, sizeof(number), NULL, 0);
	if (number == SIGSTOP)
		raise(SIGSTOP);
}

int main(int argc, char **argv)
{
	if (argc < 1)
		return LEND_CANNOT_RUN;
	argv[0] = basename(argv[0]);

	const int server = send_request(argv);
	struct pollfd watched[] = { { server, POLLIN, 0 }, { catch_signals(), POLLIN, 0 } };
	int status;

	while (server >= 0 && !watched[0].revents)
		if (poll(watched, COUNT_OF(watched), -1) > 0 && watched[1].revents)
			pass_signal_on(watched[1].fd, server);
	if (server >= 0 && local_receive(server, &status, sizeof(status), NULL, 0) == 0)
		return stand_in_end_like(status);
	if (server >= 0)
		text_print(
			STDERR_FILENO,
			"devssh: cannot borrow %s from the host: devssh was upgraded since this job began, or its server has stopped; use sftp or the login node, or start a new job",
			argv[0]);
	else
		text_print(
			STDERR_FILENO,
			"devssh: cannot borrow %s from the host; run it in a devssh session, with " LEND_SOCKET
			" as the session set it",
			argv[0]);
	return LEND_CANNOT_RUN;
}
