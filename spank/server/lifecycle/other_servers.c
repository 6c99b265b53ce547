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

bool other_servers_answer(const struct server *server, int listener, int64_t last_login)
{
	AUTO_CLOSE int asker = local_accept(listener, NULL);
	const int64_t ago = last_login ? clock_now() - last_login : NEVER;

	if (asker < 0 || local_send(asker, &server->port, sizeof(server->port), NULL, 0) < 0)
		return false;
	local_send(asker, &ago, sizeof(ago), NULL, 0);
	local_send(asker, &server->is_holding, sizeof(server->is_holding), NULL, 0);
	return true;
}

struct answer {
	uint16_t port;
	int64_t ago;
	bool is_holding;
};

static bool receive(int fd, void *data, size_t size)
{
	return fd >= 0 && fd_wait(fd, POLLIN, clock_now() + ANSWER_MS) == 0 &&
	       local_receive(fd, data, size, NULL, 0) == 0;
}

static struct answer ask(pid_t server)
{
	AUTO_CLOSE int fd = local_connect(name_of(server).text, SOCK_SEQPACKET, NULL);
	struct answer answer = { 0 };

	if (receive(fd, &answer.port, sizeof(answer.port)) &&
	    receive(fd, &answer.ago, sizeof(answer.ago)))
		receive(fd, &answer.is_holding, sizeof(answer.is_holding));
	return answer;
}

static bool is_other_server(const struct process *process)
{
	return strcmp(process->name, SERVER_NAME) == 0 && process->pid != getpid() &&
	       process->pid != getppid();
}

uint16_t other_servers_find(const struct server *server, uint32_t *step)
{
	AUTO_JOB_PROCESSES struct job_processes in_job = job_processes_list(server->job);

	for (size_t i = in_job.count; i-- > 0;) {
		const struct process *process = &in_job.items[i].process;
		const uint16_t port = is_other_server(process) ? ask(process->pid).port : 0;

		if (port) {
			*step = in_job.items[i].step;
			return port;
		}
	}
	return 0;
}

int64_t other_servers_last_login(uint32_t job)
{
	AUTO_JOB_PROCESSES struct job_processes in_job = job_processes_list(job);
	int64_t ago = NEVER;

	for (size_t i = 0; i < in_job.count; i++) {
		const struct process *process = &in_job.items[i].process;

		/* Someone is running devssh exec --all. */
		if (strcmp(process->name, NODE_STEP_NAME) == 0)
			return 0;
		if (in_job.items[i].is_server && is_other_server(process))
			ago = clock_earlier(ago, ask(process->pid).ago);
	}
	return ago;
}

uint16_t other_servers_holding_port(pid_t server)
{
	const struct answer answer = ask(server);

	return answer.is_holding ? answer.port : 0;
}
