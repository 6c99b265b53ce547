#include "ssh_client.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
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
#include "pass_fd.h"

char *ssh_client_known_host(struct error *err)
{
	struct owner owner;
	AUTO_FREE char *key =
		owner_look_up(&owner, err) < 0 ? NULL : host_key_public(owner.home, err);

	return key ? memory_format(SSH_CLIENT_HOST " %s\n", key) : NULL;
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

int ssh_client_prepare(struct ssh_client *client, int connection, const char *known_host,
		       struct error *err)
{
	static char *const fixed[] = { SSH_PATH,
				       "-F/dev/null",
				       "-oProxyUseFdpass=yes",
				       "-oCheckHostIP=no",
				       "-oUpdateHostKeys=no",
				       "-oGlobalKnownHostsFile=/dev/null",
				       "-c",
				       SSH_CIPHERS,
				       NULL };
	const struct local_name name = local_random_name();

	*client =
		(struct ssh_client){ .connection = connection,
				     .listener = local_listen(name.text, SOCK_SEQPACKET),
				     .known_hosts = fd_from_bytes(known_host, strlen(known_host)) };
	if (client->listener < 0 || client->known_hosts < 0)
		return error_set(err, "cannot start ssh: %s; see ulimit -n", strerror(errno));
	list_add_all(&client->argv, fixed);
	list_add(&client->argv, "-oStrictHostKeyChecking=%s", *known_host ? "yes" : "accept-new");
	list_add(&client->argv, "-oUserKnownHostsFile=%s", fd_path(client->known_hosts).text);
	list_add(
		&client->argv,
		"-oProxyCommand=/bin/sh -c 'LD_LIBRARY_PATH=$DEVSSH_LIBRARIES exec \"$DEVSSH_RESOLVER\" --" SSH_CLIENT_OPTION
		"=%s'",
		name.text);
	make_environment(&client->environment);
	return 0;
}

void ssh_client_hand_over(struct ssh_client *client, pid_t ssh, int64_t deadline)
{
	while (client->connection >= 0 && clock_now() < deadline && !program_has_ended(ssh, 0)) {
		fd_wait(client->listener, POLLIN, clock_now() + LOOK_AGAIN_MS);

		AUTO_CLOSE int caller = local_accept(client->listener, NULL);

		if (caller >= 0 && local_send(caller, "", 0, &client->connection, 1) == 0)
			fd_close(&client->connection);
	}
}

void ssh_client_free(struct ssh_client *client)
{
	list_free(&client->argv);
	list_free(&client->environment);
	fd_close(&client->connection);
	fd_close(&client->listener);
	fd_close(&client->known_hosts);
}

int ssh_client_fetch(const char *name, struct error *err)
{
	AUTO_CLOSE int holder = local_connect(name, SOCK_SEQPACKET, NULL);
	AUTO_CLOSE int connection = -1;

	if (holder < 0 || local_receive(holder, &(char){ 0 }, 0, &connection, 1) < 0)
		return error_set(err, "--" SSH_CLIENT_OPTION " is for this program's own use");
	return pass_fd_send(connection, err);
}
