#include "helper/commands/check_login.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/auth/host_key.h"
#include "common/auth/owner.h"
#include "common/slurm/step.h"
#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/list.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "config.h"
#include "helper/base/program.h"
#include "helper/commands/stanza.h"

#define LOGIN_MS 45000
#define GLANCE_MS 5
#define TIMED_OUT (-1)
#define HOST "job"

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

/* Empty if there is no sound key here, which check_site() tells. */
static char *known_host(void)
{
	struct owner owner;
	struct error unused;
	AUTO_FREE char *key =
		owner_look_up(&owner, &unused) == 0 ? host_key_public(owner.home, &unused) : NULL;

	return key ? memory_format(HOST " %s\n", key) : memory_format("%s", "");
}

/* Words reach the ProxyCommand in variables, so that neither ssh nor a shell reads them as code. */
static void add_proxy(struct list *argv, struct list *environment, const struct outcome *found,
		      const struct specifier *asked, const struct cluster *cluster)
{
	AUTO_FREE char *program = program_path();
	const struct purpose place = asked->purpose;

	list_add_all(environment, environ);
	variables_set(environment, "SHELL", "/bin/sh");
	/* The resolver may need the user's libraries, and ssh may break on them. */
	variables_set(environment, "DEVSSH_LIBRARIES", getenv("LD_LIBRARY_PATH"));
	variables_set(environment, "LD_LIBRARY_PATH", NULL);
	variables_set(environment, "DEVSSH_RESOLVER", program);
	variables_set(environment, "DEVSSH_CLUSTER", cluster->name);
	variables_set(environment, "DEVSSH_NODE", asked->node);
	list_add(
		argv,
		"-oProxyCommand=/bin/sh -c 'LD_LIBRARY_PATH=$DEVSSH_LIBRARIES exec \"$DEVSSH_RESOLVER\" --connect -M \"$DEVSSH_CLUSTER\" ${DEVSSH_NODE:+\"--node=$DEVSSH_NODE\"} %s%s %s'",
		place.kind == PURPOSE_STEP ? "--step=" :
		place.kind == PURPOSE_HOST ? "--host" :
					     "",
		place.kind == PURPOSE_STEP ? step_text(place.step).text : "", found->label.text);
}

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
	struct error words = { "" };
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

void check_login(struct check *check, const struct outcome *found, const struct specifier *asked,
		 const struct cluster *cluster)
{
	/* No file, key or agent of the user's: theirs are on another computer. */
	static char *const fixed[] = { SSH_PATH,
				       "-nT",
				       "-F/dev/null",
				       "-oBatchMode=yes",
				       "-oIdentityFile=none",
				       "-oIdentityAgent=none",
				       "-oPreferredAuthentications=none",
				       "-oGlobalKnownHostsFile=/dev/stdin",
				       "-oUserKnownHostsFile=/dev/null",
				       "-c",
				       STANZA_CIPHERS,
				       NULL };
	AUTO_FREE char *known = known_host();
	AUTO_CLOSE int known_file = fd_from_bytes(known, strlen(known));
	AUTO_CLOSE int errors = fd_from_bytes("", 0);
	AUTO_LIST struct list argv = { 0 };
	AUTO_LIST struct list environment = { 0 };
	struct error err;

	list_add_all(&argv, fixed);
	list_add(&argv, "-oStrictHostKeyChecking=%s", *known ? "yes" : "no");
	add_proxy(&argv, &environment, found, asked, cluster);
	list_add_all(&argv, (char *const[]){ HOST, "exit 0", NULL });

	const struct child ssh = { .argv = argv.items,
				   .environment = environment.items,
				   .fds = { known_file, -1, errors },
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
