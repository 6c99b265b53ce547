#include "tunnel.h"

#include <errno.h>
#include <string.h>

#include "common/proto/tunnel.h"
#include "common/stream/line.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/text.h"
#include "daemon.h"

static int open_channel(int given, const struct tunnel_request *request, uint16_t *client_port,
			struct error *err)
{
	AUTO_CLOSE int channel = given;
	struct launcher_line line;
	uint32_t port;

	text_print(channel, "%u,%s", request->port, purpose_text(request->purpose).text);
	if (line_read(channel, line.text, sizeof(line.text), clock_now() + LAUNCHER_ANSWER_MS) <
	    0) {
		error_set(err, "it did not answer (%s); check that the job still runs",
			  strerror(errno));
		return NO_WAY;
	}

	const char *opened = text_after(line.text, TUNNEL_OPEN);

	if (opened && text_to_number(opened, &port)) {
		*client_port = (uint16_t)port;
		return fd_take(&channel);
	}

	const char *closed = text_after(line.text, TUNNEL_CLOSED);
	const char *cause = closed ? closed : text_after(line.text, TUNNEL_FAILED);

	error_set(err, "%s", cause ? cause : line.text);
	return closed ? NO_WAY : -1;
}

int tunnel_open(const struct tunnel_request *request, uint16_t *client_port, struct error *err)
{
	struct daemon_reply reply;

	if (daemon_share(&reply, DAEMON_TUNNEL, request->attachment, err) < 0)
		return NO_WAY;
	return open_channel(reply.fd, request, client_port, err);
}

int tunnel_reuse(const struct tunnel_request *request, uint16_t *client_port, struct error *err)
{
	struct daemon_reply reply;

	if (!daemon_ask(&reply, DAEMON_TUNNEL, request->attachment))
		return NO_WAY;

	const int fd = open_channel(reply.fd, request, client_port, err);

	/* The last port may be another job's by now, whose refusal means nothing. */
	return fd < 0 && request->port == TUNNEL_LAST_PORT ? NO_WAY : fd;
}
