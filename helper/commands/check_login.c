#include "check_login.h"

#include <string.h>

#include "common/util/clock.h"
#include "helper/base/program.h"
#include "helper/connect/route.h"
#include "helper/connect/ssh_client.h"

#define LOGIN_MS 45000
#define TIMED_OUT (-1)

/* Advice for a login that has failed. The first sign that ssh has printed applies. */
static const struct {
	const char *sign, *advice;
} advices[] = {
	{ "Host key verification failed",
	  "the job has another host key than --known-hosts prints here; restart the job if you have renewed the key, or ask the admin whether its node has your home" },
	{ "kex_exchange_identification",
	  "no sshd answered, so ask the admin whether the program in sshd= starts and loads libdevssh-enter.so; --log may say more" },
	{ "", "see --log, and ask the admin about the sshd_config= setting if that is the cause" },
};

static void judge(struct check *check, int status, const char *said)
{
	size_t i = 0;

	while (!strstr(said, advices[i].sign))
		i++;
	if (status == 0)
		check_say(check, VERDICT_OK, "a login by --connect runs a command");
	else if (status == TIMED_OUT)
		check_say(
			check, VERDICT_FAIL,
			"a login has not ended in %d s; see --log, and whether the job's shell or its home hangs",
			LOGIN_MS / 1000);
	/* A server that could let us in with no key lists "password" too. */
	else if (strstr(said, ": Permission denied (publickey).") && !strstr(said, "devssh: "))
		check_say(
			check, VERDICT_WARN,
			"the job's sshd answers and asks for a key, so the rest of a login is untried; connect from the computer that has yours");
	else
		check_say(check, VERDICT_FAIL, "a login ends with status %d (%s); %s", status, said,
			  advices[i].advice);
}

void check_login(struct check *check, const struct outcome *found, const struct cluster *cluster,
		 const char *elsewhere)
{
	/* Offer no key: the user's keys and agent are on their laptop. */
	static char *const words[] = { "-nT",
				       "-oBatchMode=yes",
				       "-oIdentityFile=none",
				       "-oIdentityAgent=none",
				       "-oPreferredAuthentications=none",
				       SSH_CLIENT_HOST,
				       "exit 0",
				       NULL };
	__attribute__((cleanup(ssh_client_free))) struct ssh_client client = { 0 };
	struct program_run run;
	struct route route;
	struct error err;
	const int connection =
		route_open(&route, found, places_purpose(&found->places), cluster, elsewhere, &err);

	if (connection < 0 || ssh_client_prepare(&client, connection, &err) < 0) {
		check_say(check, VERDICT_FAIL, "%s", err.text);
		return;
	}
	list_add_all(&client.argv, words);

	const struct child ssh = { .argv = client.argv.items,
				   .environment = client.environment.items,
				   .fds = { -1 },
				   .fd_count = 3 };

	if (program_start(&run, ssh, &err) < 0) {
		check_say(check, VERDICT_WARN,
			  "no login was tried (%s); ask the admin to install the OpenSSH client",
			  err.text);
		return;
	}

	const bool in_time = program_has_ended(&run, clock_now() + LOGIN_MS);
	const struct program_result result = program_finish(&run);

	judge(check, in_time ? result.status : TIMED_OUT, result.errors.text);
}
