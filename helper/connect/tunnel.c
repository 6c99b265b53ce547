#include "helper/connect/tunnel.h"

#include <errno.h>
#include <string.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "helper/base/line.h"
#include "helper/base/program.h"
#include "helper/connect/srun.h"
#include "helper/connect/tunnel_daemon.h"
#include "helper/connect/tunnel_end.h"
#include "spank/ipc/attach.h"

static char *request_for(const struct attachment *attachment, uint16_t port, struct purpose purpose)
{
	return memory_format("%u,%u,%s", attachment->destination->job, port,
			     purpose_text(purpose).text);
}

static int open_channel(int given, const char *request, struct error *err)
{
	AUTO_CLOSE int channel = given;
	struct srun_line line;

	text_print(channel, "%s", request);
	if (line_read(channel, line.text, sizeof(line.text), clock_now() + SRUN_ANSWER_MS) < 0) {
		error_set(err, "it did not answer (%s); check that the job still runs",
			  strerror(errno));
		return NO_WAY;
	}
	if (strcmp(line.text, TUNNEL_OPEN) == 0)
		return fd_take(&channel);

	const char *closed = text_after(line.text, TUNNEL_CLOSED);
	const char *cause = closed ? closed : text_after(line.text, TUNNEL_FAILED);

	error_set(err, "%s", cause ? cause : line.text);
	return closed ? NO_WAY : -1;
}

static int open_own_step(const struct attachment *attachment, const char *request,
			 struct error *err)
{
	AUTO_FREE char *program = program_path();
	AUTO_FREE char *option = memory_format("--" TUNNEL_OPTION "=%s", request);
	const struct srun_task task = { ATTACH_STDIO, SRUN_RUN_ARGUMENTS,
					(char *const[]){ program, option, NULL }, NULL };
	struct srun_line line;
	struct srun srun;

	if (srun_start(&srun, attachment->elsewhere, attachment->destination, &task, err) < 0 ||
	    srun_await(&srun, TUNNEL_OPEN, &line, err) < 0)
		return NO_WAY;
	/* Nobody waits for srun: it ends with the far end, which ends when this socket closes. */
	fd_close(&srun.errors);
	return srun.stream;
}

int tunnel_open(const struct attachment *attachment, uint16_t port, struct purpose purpose,
		struct error *err)
{
	AUTO_FREE char *request = request_for(attachment, port, purpose);
	struct daemon_reply reply;

	if (daemon_share(&reply, &tunnel_daemon, attachment, err) < 0)
		return NO_WAY;
	return reply.fd < 0 ? open_own_step(attachment, request, err) :
			      open_channel(reply.fd, request, err);
}

int tunnel_reuse(const struct attachment *attachment, uint16_t port, struct purpose purpose,
		 struct error *err)
{
	struct daemon_reply reply;

	if (!daemon_ask(&reply, &tunnel_daemon, attachment) || reply.fd < 0)
		return NO_WAY;

	AUTO_FREE char *request = request_for(attachment, port, purpose);
	const int fd = open_channel(reply.fd, request, err);

	/* The last port may be another job's by now, whose refusal means nothing. */
	return fd < 0 && port == TUNNEL_LAST_PORT ? NO_WAY : fd;
}
