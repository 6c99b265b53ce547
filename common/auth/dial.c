#include "dial.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "common/stream/line.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/tcp.h"
#include "common/util/text.h"
#include "credential.h"

#define CONNECT_MS 3000
#define NOT_OURS "something else may have its port, so check that the job still runs"

static int broke_off(struct error *err)
{
	if (errno == ETIMEDOUT)
		return error_set(
			err,
			"did not answer the hello in %d s; its node may be overloaded, so try again",
			HELLO_DEADLINE_MS / 1000);
	if (errno == EMSGSIZE)
		return error_set(err, "sent a line too long for a hello; " NOT_OURS);
	return error_set(err, "broke off the hello (%s); check that the job still runs",
			 strerror(errno));
}

static int exchange(int fd, const char *ours, struct hello_line *theirs, struct error *err)
{
	const int64_t deadline = clock_now() + HELLO_DEADLINE_MS;

	/* A failure to send is not checked: the server may have left a refusal before it hung up. */
	hello_send(fd, "%s", ours);
	if (line_read(fd, theirs->text, sizeof(theirs->text), deadline) < 0)
		return broke_off(err);

	const char *reason = text_after(theirs->text, HELLO_REFUSED);

	errno = 0;
	return reason ? error_set(err, "refused the connection: %s", reason) : 0;
}

static int take_unsigned(const struct hello *hello, const struct hello_line *ours,
			 struct error *err)
{
	if (purpose_needs_proof(hello->purpose))
		return error_set(
			err,
			"did not prove to be yours (it did not sign, as when MUNGE is down on its node); " NOT_OURS);
	if (strcmp(ours->text, HELLO_UNSIGNED) != 0)
		text_print(
			STDERR_FILENO,
			"%s: MUNGE does not answer on the job's node, so this login needs a key; ask the admin to look at munged there",
			program_invocation_short_name);
	return 0;
}

int dial_greet(int fd, struct hello *hello, const struct cluster *cluster, struct error *err)
{
	struct hello_line ours;
	struct hello_line theirs;

	if (hello_begin(hello, HELLO_CLIENT, fd, err) < 0)
		return error_add_prefix(err, "cannot be greeted: ");
	ours = hello_opening(hello, HELLO_CLIENT);
	if (exchange(fd, ours.text, &theirs, err) < 0)
		return -1;
	if (hello_parse_opening(hello, HELLO_SERVER, theirs.text, err) < 0)
		return error_set(err, "answered \"%.60s\", which is no devssh hello; " NOT_OURS,
				 theirs.text);

	/* With either side unsigned, SSH still checks the host key and the user's key. */
	if (!cluster->uses_munge ||
	    credential_make(&ours, hello, HELLO_CLIENT, cluster->munge_socket, err) < 0)
		ours = (struct hello_line){ HELLO_UNSIGNED };
	if (exchange(fd, ours.text, &theirs, err) < 0)
		return -1;
	if (strcmp(theirs.text, HELLO_UNSIGNED) == 0)
		return take_unsigned(hello, &ours, err);
	if (credential_check(theirs.text, hello, HELLO_SERVER, cluster->munge_socket, err) < 0)
		return error_set(err, "did not prove to be yours (%s); " NOT_OURS, err->text);
	return 0;
}

static const char *remedy(int failure)
{
	if (failure == ECONNREFUSED)
		return "the server may have ended, or a firewall may be in the way, so try again, or see --check";
	return "ask the admin whether the node is up, and whether a firewall blocks devssh's ports= range";
}

int dial_port(const struct endpoint *endpoint, struct error *err)
{
	const int fd = tcp_connect(endpoint->host, endpoint->port, clock_now() + CONNECT_MS, err);

	return fd < 0 ? error_add_remedy(err, "%s", remedy(errno)) : fd;
}

int dial_introduce(int connected, const struct endpoint *endpoint, uint32_t job,
		   struct purpose purpose, const struct cluster *cluster, struct error *err)
{
	struct hello hello = { .job = job, .purpose = purpose };
	AUTO_CLOSE int fd = connected;

	if (dial_greet(fd, &hello, cluster, err) < 0)
		return error_add_prefix(err, "the server at %s:%u ", endpoint->host,
					endpoint->port);
	return fd_take(&fd);
}
