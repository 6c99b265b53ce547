#include "tunnel.h"

#include <errno.h>
#include <string.h>

#include "common/proto/tunnel.h"
#include "common/stream/line.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/text.h"

int tunnel_open(const struct destination *destination, enum daemon_use use, uint16_t port,
		struct purpose purpose, uint16_t *client_port, struct error *err)
{
	struct daemon_reply reply;

	if (daemon_ask(&reply, DAEMON_TUNNEL, use, destination, err) < 0)
		return NO_WAY;

	AUTO_CLOSE int channel = reply.fd;
	struct launcher_line line;
	uint32_t number;

	text_print(channel, "%u,%s", port, purpose_text(purpose).text);
	if (line_read(channel, line.text, sizeof(line.text), clock_now() + LAUNCHER_ANSWER_MS) <
	    0) {
		error_set(err, "it did not answer (%s); check that the job still runs",
			  strerror(errno));
		return NO_WAY;
	}

	const char *opened = text_after(line.text, TUNNEL_OPEN);

	if (opened && text_to_number(opened, &number)) {
		*client_port = (uint16_t)number;
		return fd_take(&channel);
	}

	const char *closed = text_after(line.text, TUNNEL_CLOSED);
	const char *cause = closed ? closed : text_after(line.text, TUNNEL_FAILED);

	error_set(err, "%s", cause ? cause : line.text);
	/* The last port may be another job's by now, whose refusal means nothing. */
	return closed || port == TUNNEL_LAST_PORT ? NO_WAY : -1;
}
