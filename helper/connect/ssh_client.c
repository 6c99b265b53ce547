#include "ssh_client.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/auth/host_key.h"
#include "common/auth/owner.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/memory.h"
#include "common/util/variables.h"
#include "config.h"
#include "helper/base/ciphers.h"
#include "helper/base/program.h"
#include "helper/base/status.h"
#include "pass_fd.h"

/* The child: it gives `connection` to the first caller, and keeps the known hosts' file open for
 * ssh. */
static _Noreturn void hold(int listener, int connection, pid_t parent)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(STATUS_OK);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		close(fd);
	while (connection >= 0 && fd_wait(listener, POLLIN, NEVER) == 0) {
		AUTO_CLOSE int caller = local_accept(listener, NULL);

		if (caller >= 0 && local_send(caller, "", 0, &connection, 1) == 0)
			fd_close(&connection);
	}
	for (;;)
		pause();
}

static int open_known_hosts(const struct owner *owner, struct error *err)
{
	AUTO_FREE char *key = host_key_public(owner->home, err);
	AUTO_FREE char *line = memory_format(SSH_CLIENT_HOST " %s\n", key ? key : "");

	return key ? fd_from_bytes(line, strlen(line)) : -1;
}

/* Words reach the ProxyCommand in variables, so that neither ssh nor a shell reads them as code. */
static void make_environment(struct list *environment)
{
	AUTO_FREE char *program = program_path();

	list_add_all(environment, environ);
	variables_set(environment, "SHELL", "/bin/sh");
	/* The resolver may need the user's libraries, and ssh may break on them. */
	variables_set(environment, "DEVSSH_LIBRARIES", getenv("LD_LIBRARY_PATH"));
	variables_set(environment, "LD_LIBRARY_PATH", NULL);
	variables_set(environment, "DEVSSH_RESOLVER", program);
}

int ssh_client_prepare(struct ssh_client *client, int connection, struct error *err)
{
	static char *const fixed[] = { SSH_PATH,
				       "-F/dev/null",
				       "-oProxyUseFdpass=yes",
				       "-oStrictHostKeyChecking=yes",
				       "-oCheckHostIP=no",
				       "-oUpdateHostKeys=no",
				       "-oUserKnownHostsFile=/dev/null",
				       "-c",
				       SSH_CIPHERS,
				       NULL };
	const struct local_name name = local_random_name();
	const pid_t parent = getpid();
	AUTO_CLOSE int owned = connection;
	struct owner owner;
	AUTO_CLOSE int known_hosts =
		owner_look_up(&owner, err) < 0 ? -1 : open_known_hosts(&owner, err);

	if (known_hosts < 0)
		return -1;

	AUTO_CLOSE int listener = local_listen(name.text, SOCK_SEQPACKET);
	const pid_t holder = listener < 0 ? -1 : fork();

	if (holder < 0)
		return error_set(err, "cannot start ssh: %s; see ulimit -u and -n",
				 strerror(errno));
	if (holder == 0)
		hold(listener, owned, parent);
	list_add_all(&client->argv, fixed);
	list_add(&client->argv, "-oGlobalKnownHostsFile=/proc/%d/fd/%d", holder, known_hosts);
	list_add(
		&client->argv,
		"-oProxyCommand=/bin/sh -c 'LD_LIBRARY_PATH=$DEVSSH_LIBRARIES exec \"$DEVSSH_RESOLVER\" --" SSH_CLIENT_OPTION
		"=%s'",
		name.text);
	make_environment(&client->environment);
	return 0;
}

void ssh_client_free(struct ssh_client *client)
{
	list_free(&client->argv);
	list_free(&client->environment);
}

int ssh_client_fetch(const char *name, struct error *err)
{
	AUTO_CLOSE int holder = local_connect(name, SOCK_SEQPACKET, NULL);
	AUTO_CLOSE int connection = -1;

	if (holder < 0 || local_receive(holder, &(char){ 0 }, 0, &connection, 1) < 0)
		return error_set(err, "--" SSH_CLIENT_OPTION " is for this program's own use");
	return pass_fd_send(connection, err);
}
