#include "spank/server/lifecycle/other_servers.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "spank/server/container/job_processes.h"

#define ANSWER_MS 2000

static struct local_name name_of(pid_t server)
{
	struct local_name name;

	snprintf(name.text, sizeof(name.text), SERVER_NAME "-%d", server);
	return name;
}

int other_servers_listen(void)
{
	return local_listen(name_of(getpid()).text, SOCK_SEQPACKET);
}

bool other_servers_answer(const struct server *server, int listener)
{
	AUTO_CLOSE int asker = local_accept(listener, NULL);

	return asker >= 0 && local_send(asker, &server->port, sizeof(server->port), NULL, 0) == 0;
}

static uint16_t ask(pid_t server)
{
	AUTO_CLOSE int fd = local_connect(name_of(server).text, SOCK_SEQPACKET, NULL);
	uint16_t port;

	return fd >= 0 && fd_wait(fd, POLLIN, clock_now() + ANSWER_MS) == 0 &&
			       local_receive(fd, &port, sizeof(port), NULL, 0) == 0 ?
		       port :
		       0;
}

uint16_t other_servers_find(const struct server *server, uint32_t *step)
{
	AUTO_JOB_PROCESSES struct job_processes in_job = job_processes_list(server);

	for (size_t i = in_job.count; i-- > 0;) {
		const struct process *process = &in_job.items[i].process;
		const bool is_server = strcmp(process->name, SERVER_NAME) == 0;
		const uint16_t port = is_server && process->pid != getpid() ? ask(process->pid) : 0;

		if (port) {
			*step = in_job.items[i].step;
			return port;
		}
	}
	return 0;
}
