#include "lend_client.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/error.h"
#include "common/util/fd.h"
#include "common/util/list.h"
#include "common/util/local.h"
#include "lend.h"

int lend_client_request(const char *socket, char *const *argv, char *const *environment)
{
	int fds[LEND_FD_COUNT];

	for (int fd = LEND_STDIN; fd <= LEND_STDERR; fd++)
		fds[fd] = fcntl(fd, F_GETFD) < 0 ? -1 : fd;

	AUTO_CLOSE int channel = local_connect(socket, SOCK_SEQPACKET, NULL);
	AUTO_CLOSE int arguments = list_write(argv);
	AUTO_CLOSE int variables = list_write(environment);

	fds[LEND_ARGUMENTS] = arguments;
	fds[LEND_ENVIRONMENT] = variables;
	if (channel < 0 || local_send(channel, "", 0, fds, LEND_FD_COUNT) < 0)
		return -1;
	return fd_take(&channel);
}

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

static void pass_signal_on(int signals, int channel)
{
	struct signalfd_siginfo info;

	if (read(signals, &info, sizeof(info)) != (ssize_t)sizeof(info))
		return;

	const int number = info.ssi_signo == SIGTSTP ? SIGSTOP : (int)info.ssi_signo;

	local_send(channel, &number, sizeof(number), NULL, 0);
	if (number == SIGSTOP)
		raise(SIGSTOP);
}

int lend_client_await(int channel)
{
	AUTO_CLOSE int signals = catch_signals();
	struct pollfd watched[] = { { channel, POLLIN, 0 }, { signals, POLLIN, 0 } };
	int status;

	while (!watched[0].revents)
		if (poll(watched, COUNT_OF(watched), -1) > 0 && watched[1].revents)
			pass_signal_on(signals, channel);
	return local_receive(channel, &status, sizeof(status), NULL, 0) < 0 ? -1 : status;
}
