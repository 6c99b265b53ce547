#include "check_login.h"

#include <string.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "helper/base/program.h"
#include "helper/connect/route.h"
#include "helper/connect/ssh_client.h"

#define LOGIN_MS 45000
#define KNOWN_HOST_MAX 16384

/* In place of ssh's status. */
enum { TIMED_OUT = -1, NO_CONNECTION = -2, NO_SSH = -3 };

/*
 * Returns ssh's status, with its stderr or our own error in `said`. If `shown` is not NULL, it gets
 * ssh's known_hosts, for the caller to free.
 */
static int try_login(const struct outcome *found, const char *known_host, char **shown,
		     struct error *said)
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
	struct route route = { .found = found, .purpose = places_purpose(&found->places) };
	const int connection = route_open(&route, said);
	const int64_t deadline = clock_now() + LOGIN_MS;
	AUTO_SSH_CLIENT struct ssh_client client;
	struct program_run run;

	if (ssh_client_prepare(&client, connection, known_host, said) < 0 || connection < 0)
		return NO_CONNECTION;
	list_add_all(&client.argv, words);

	const struct child ssh = { .argv = client.argv.items,
				   .environment = client.environment.items,
				   .fds = { -1 },
				   .fd_count = 3 };

	if (program_start(&run, ssh, said) < 0)
		return NO_SSH;
	ssh_client_hand_over(&client, run.pid, deadline);

	const bool in_time = program_has_ended(run.pid, deadline);
	const struct program_result result = program_finish(&run);

	*said = result.errors;
	if (shown)
		*shown = fd_read_all(client.known_hosts, KNOWN_HOST_MAX, NULL);
	return in_time ? result.status : TIMED_OUT;
}

/* ssh has one status for all its failures. A second try, which takes any host key, tells more. */
static void explain_failure(struct check *check, const struct outcome *found,
			    const char *known_host, int status, const char *said)
{
	const char *advice =
		"see --log, and ask the admin about the sshd_config= setting if that is the cause";
	AUTO_FREE char *shown = NULL;

	if (status == SSH_FAILED)
		try_login(found, "", &shown, &(struct error){ 0 });
	if (shown && !*shown) {
		advice =
			"no sshd showed its host key, so ask the admin whether the program in sshd= starts and loads libdevssh-enter.so, and about the sshd_config= setting; --log may say more";
	} else if (shown && strcmp(shown, known_host) != 0) {
		advice =
			"the job has another host key than --known-hosts prints here; restart the job if you have renewed the key, or ask the admin whether its node has your home";
	} else if (shown && (check->needs_key || !check->munge_works)) {
		check_say(
			check, VERDICT_WARN,
			"the job's sshd answers and asks for a key, so the rest of a login is untried; connect from the computer that has yours");
		return;
	}
	check_say(check, VERDICT_FAIL, "a login ends with status %d (%s); %s", status, said,
		  advice);
}

void check_login(struct check *check, const struct outcome *found)
{
	struct error said;
	AUTO_FREE char *known_host = ssh_client_known_host(&said);
	const int status = known_host ? try_login(found, known_host, NULL, &said) : NO_CONNECTION;

	if (status == 0)
		check_say(check, VERDICT_OK, "a login by --connect runs a command");
	else if (status == NO_CONNECTION)
		check_say(check, VERDICT_FAIL, "%s", said.text);
	else if (status == NO_SSH)
		check_say(check, VERDICT_WARN,
			  "no login was tried (%s); ask the admin to install the OpenSSH client",
			  said.text);
	else if (status == TIMED_OUT)
		check_say(
			check, VERDICT_FAIL,
			"a login has not ended in %d s; see --log, and whether the job's shell or its home hangs",
			LOGIN_MS / 1000);
	else
		explain_failure(check, found, known_host, status, said.text);
}
