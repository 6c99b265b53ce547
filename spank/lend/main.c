/* devssh-lend: stands in for a program of the host's. It is static, so that it runs in any image. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/proto/lend.h"
#include "common/proto/lend_client.h"
#include "common/util/stand_in.h"
#include "common/util/text.h"

int main(int argc, char **argv)
{
	if (argc < 1)
		return LEND_CANNOT_RUN;
	argv[0] = basename(argv[0]);

	const char *socket = getenv(LEND_SOCKET);
	const int server = lend_client_request(socket ? socket : "", argv, environ);
	const int status = server < 0 ? -1 : lend_client_await(server);

	if (status >= 0)
		return stand_in_end_like(status);
	if (server >= 0)
		text_print(
			STDERR_FILENO,
			"devssh: cannot borrow %s from the host: devssh was upgraded since this job began, or its server has stopped; use sftp or the login node, or start a new job",
			argv[0]);
	else
		text_print(
			STDERR_FILENO,
			"devssh: cannot borrow %s from the host; run it in a devssh session, with " LEND_SOCKET
			" as the session set it",
			argv[0]);
	return LEND_CANNOT_RUN;
}
