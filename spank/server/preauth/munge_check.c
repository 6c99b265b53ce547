#include "spank/server/preauth/munge_check.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/auth/credential.h"
#include "common/util/fd.h"
#include "spank/server/base/children.h"

static struct verdict judge(const struct hello *hello, const char *credential,
			    const char *munge_socket)
{
	struct verdict verdict = { .kind = VERDICT_UNKNOWN };

	if (credential_check(credential, hello, HELLO_CLIENT, munge_socket, &verdict.reason) < 0)
		verdict.kind = errno == ENOTCONN ? VERDICT_UNKNOWN : VERDICT_FALSE;
	else if (credential_make(&verdict.answer, hello, HELLO_SERVER, munge_socket,
				 &verdict.reason) == 0)
		verdict.kind = VERDICT_OWNER;
	return verdict;
}

void munge_check_start(struct munge_check *check, const struct hello *hello, const char *credential,
		       const struct server *server)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return;

	AUTO_CLOSE int ours = ends[0];
	AUTO_CLOSE int its = ends[1];

	check->pid = children_fork("devssh-munge", &its, 1);
	if (check->pid == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);

		const struct verdict verdict =
			judge(hello, credential, server->cluster.munge_socket);

		send(its, &verdict, sizeof(verdict), MSG_NOSIGNAL);
		_exit(EXIT_SUCCESS);
	}
	if (check->pid > 0)
		check->channel = fd_take(&ours);
}

struct verdict munge_check_finish(struct munge_check *check)
{
	AUTO_CLOSE int channel = fd_take(&check->channel);
	struct verdict verdict;
	const ssize_t got = recv(channel, &verdict, sizeof(verdict), MSG_DONTWAIT);

	if (got == (ssize_t)sizeof(verdict))
		return verdict;
	/* Its end is open, so it has not been reaped, and the pid is still its own. */
	if (got < 0 && errno == EAGAIN)
		kill(check->pid, SIGKILL);
	return (struct verdict){ .kind = VERDICT_UNKNOWN,
				 .reason = { "MUNGE gave no answer on the job's node" } };
}
