#include "pmix_port.h"

#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/proto/hold.h"
#include "common/util/list.h"
#include "common/util/text.h"

/* Each version of the client reads a variable of its own: PMIX_SERVER_URI41=NAME;ADDRESS:PORT. */
#define VARIABLE "PMIX_SERVER_URI"
#define ADDRESS ";tcp4://127.0.0.1:"

/* Returns the port, or 0. */
static uint16_t listen_on_loopback(int fd)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr = { htonl(INADDR_LOOPBACK) } };
	socklen_t length = sizeof(address);

	if (bind(fd, (struct sockaddr *)&address, length) < 0 || listen(fd, SOMAXCONN) < 0 ||
	    getsockname(fd, (struct sockaddr *)&address, &length) < 0)
		return 0;
	return ntohs(address.sin_port);
}

/* It skips a variable that names no port on loopback, or another than the first one did. */
static void divert(const char *variable, uint16_t our_port, uint32_t *slurms_port)
{
	const char *address = strstr(variable, ADDRESS);
	uint32_t port;

	if (!address || !text_to_number(address + strlen(ADDRESS), &port) || port > UINT16_MAX ||
	    (*slurms_port && port != *slurms_port))
		return;
	if (!*slurms_port)
		dprintf(STDOUT_FILENO, "%u%c", port, '\0');
	*slurms_port = port;
	dprintf(STDOUT_FILENO, "%.*s" ADDRESS "%u%c", (int)(address - variable), variable, our_port,
		'\0');
}

void pmix_port_divert(void)
{
	AUTO_LIST struct list variables = { 0 };
	uint32_t slurms_port = 0;
	uint16_t our_port = 0;
	bool uses_pmix = false;

	list_read(&variables, STDIN_FILENO);
	for (size_t i = 0; i < variables.count; i++) {
		if (!text_after(variables.items[i], VARIABLE))
			continue;
		if (!uses_pmix)
			our_port = listen_on_loopback(HOLD_TRIAL_PMIX_FD);
		uses_pmix = true;
		if (our_port)
			divert(variables.items[i], our_port, &slurms_port);
	}
	if (uses_pmix && !slurms_port)
		text_print(
			STDERR_FILENO,
			"devssh: an MPI program that crashes cannot be held, as this PMIx does not use TCP on 127.0.0.1 and Slurm kills the step; try --mpi=pmi2");
}
