#include "munge_check.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>

#include "common/auth/credential.h"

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

void munge_check_start(struct worker *check, const struct hello *hello, const char *credential,
		       const struct server *server)
{
	if (worker_start(check, "devssh-munge", NULL, 0) != 0)
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);

	const struct verdict verdict = judge(hello, credential, server->job.cluster.munge_socket);

	worker_answer(check, &verdict, sizeof(verdict));
}

struct verdict munge_check_finish(struct worker *check)
{
	struct verdict verdict = { .kind = VERDICT_UNKNOWN,
				   .reason.text = "MUNGE gave no answer on the job's node" };

	worker_finish(check, &verdict, sizeof(verdict), 0);
	return verdict;
}
