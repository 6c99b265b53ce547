#include "check_login.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "helper/connect/route.h"
#include "helper/connect/ssh_client.h"

#define LOGIN_MS 45000
#define GLANCE_MS 5
#define TIMED_OUT (-1)

/* The first that ssh's words hold applies. */
static const struct {
	const char *sign, *advice;
} advices[] = {
	{ "Host key verification failed",
	  "the job has another host key than --known-hosts prints here; restart the job if you have renewed the key, or ask the admin whether its node has your home" },
	{ "kex_exchange_identification",
	  "no sshd answered, so ask the admin whether the program in sshd= starts and loads libdevssh-enter.so; --log may say more" },
	{ "", "see --log, and ask the admin about the sshd_config= setting if that is the cause" },
};

static int wait_until(pid_t pid, int64_t deadline)
{
	int status = 0;

	for (; clock_now() < deadline; clock_sleep(GLANCE_MS))
		if (waitpid(pid, &status, WNOHANG) == pid)
			return child_exit_status(status);
	kill(pid, SIGKILL);
	child_wait(pid);
	return TIMED_OUT;
}

/* The end of what was written to `fd`, on one line. */
static struct error last_words(int fd)
{
	struct error words = { 0 };
	const off_t room = sizeof(words.text) - 1;
	const off_t size = lseek(fd, 0, SEEK_END);
	const ssize_t length = pread(fd, words.text, room, size > room ? size - room : 0);
	size_t used = 0;

	for (ssize_t i = 0; i < length; i++)
		if (words.text[i] != '\r' && (words.text[i] != '\n' || i + 1 < length))
			words.text[used++] = (char)(words.text[i] == '\n' ? ' ' : words.text[i]);
	words.text[used] = '\0';
	return words;
}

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
	/* No key or agent of the user's: theirs are on another computer. */
	static char *const words[] = { "-nT",
				       "-oBatchMode=yes",
				       "-oIdentityFile=none",
				       "-oIdentityAgent=none",
				       "-oPreferredAuthentications=none",
				       SSH_CLIENT_HOST,
				       "exit 0",
				       NULL };
	__attribute__((cleanup(ssh_client_free))) struct ssh_client client = { 0 };
	AUTO_CLOSE int errors = fd_from_bytes("", 0);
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
				   .fds = { -1, -1, errors },
				   .fd_count = 3 };
	const pid_t pid = child_start(&ssh, &err);

	if (pid < 0) {
		check_say(check, VERDICT_WARN,
			  "no login was tried (%s); ask the admin to install the OpenSSH client",
			  err.text);
		return;
	}

	const int status = wait_until(pid, clock_now() + LOGIN_MS);

	judge(check, status, last_words(errors).text);
}
