#include "helper/connect/tunnel.h"

#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "helper/base/program.h"
#include "helper/connect/dial.h"
#include "helper/connect/relay.h"
#include "helper/connect/srun.h"
#include "spank/ipc/attach.h"

/* The far end's first line, once the hello has passed. */
#define OPEN "devssh-tunnel open"

bool tunnel_parse(struct tunnel *tunnel, const char *text)
{
	uint32_t port = 0;
	const char *rest = text_scan_number(text, &tunnel->job);

	rest = rest && *rest == ',' ? text_scan_number(rest + 1, &port) : NULL;
	tunnel->port = (uint16_t)port;
	return rest && *rest == ',' && port > 0 && port <= UINT16_MAX &&
	       purpose_parse(&tunnel->purpose, rest + 1);
}

int tunnel_open(const struct attachment *attachment, uint16_t port, struct purpose purpose,
		struct error *err)
{
	AUTO_FREE char *program = program_path();
	AUTO_FREE char *option =
		memory_format("--" TUNNEL_OPTION "=%u,%u,%s", attachment->place->job, port,
			      purpose_text(purpose).text);
	char *const command[] = { program, option, NULL };
	struct srun_line line;
	struct srun srun;

	if (srun_start(&srun, attachment->elsewhere, attachment->place, ATTACH_STDIO, command,
		       err) < 0 ||
	    srun_await(&srun, OPEN, &line, err) < 0)
		return -1;
	/* Nobody waits for srun: it ends with the far end, which ends when this socket closes. */
	fd_close(&srun.errors);
	return srun.stream;
}

int tunnel_serve(const struct tunnel *tunnel, const struct cluster *cluster, struct error *err)
{
	const struct endpoint endpoint = { "127.0.0.1", tunnel->port };
	const int fd = dial_server(&endpoint, tunnel->job, tunnel->purpose, cluster, err);

	if (fd < 0)
		return -1;
	text_print(STDOUT_FILENO, OPEN);
	relay_run(STDIN_FILENO, STDOUT_FILENO, fd);
	return 0;
}
