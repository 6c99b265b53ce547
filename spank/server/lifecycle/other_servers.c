#include "other_servers.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "spank/job/process/job_processes.h"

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

struct answer {
	int64_t login_ago;
	uint16_t port;
	bool is_holding;
};

bool other_servers_answer(const struct server *server, int listener, int64_t last_login)
{
	AUTO_CLOSE int asker = local_accept(listener, NULL);
	struct answer answer;

	/* Clear the padding too, since it is sent. */
	memset(&answer, 0, sizeof(answer));
	if (!server->idle_is_off)
		answer.login_ago = last_login ? clock_now() - last_login : NEVER;
	answer.port = server->port;
	answer.is_holding = server->job.is_holding;
	return asker >= 0 && local_send(asker, &answer, sizeof(answer), NULL, 0) == 0;
}

/* All zeros if the server does not answer, or is of another release. */
static struct answer ask(pid_t server)
{
	AUTO_CLOSE int fd = local_connect(name_of(server).text, SOCK_SEQPACKET, NULL);
	struct answer answer = { 0 };

	if (fd >= 0)
		local_await(fd, &answer, sizeof(answer), NULL, 0, clock_now() + LOCAL_PEER_MS);
	return answer;
}

static bool is_other_server(const struct job_process *member)
{
	return member->is_server && member->process.pid != getpid() &&
	       member->process.pid != getppid();
}

uint16_t other_servers_find(const struct server *server, uint32_t *step)
{
	AUTO_JOB_PROCESSES struct job_processes in_job = job_processes_list(server->job.id);

	for (size_t i = in_job.count; i-- > 0;) {
		const struct job_process *member = &in_job.items[i];
		const uint16_t port = is_other_server(member) ? ask(member->process.pid).port : 0;

		if (port) {
			*step = member->step;
			return port;
		}
	}
	return 0;
}

int64_t other_servers_last_login(uint32_t job)
{
	AUTO_JOB_PROCESSES struct job_processes in_job = job_processes_list(job);
	int64_t ago = NEVER;

	for (size_t i = 0; i < in_job.count; i++)
		if (is_other_server(&in_job.items[i]))
			ago = clock_earlier(ago, ask(in_job.items[i].process.pid).login_ago);
	return ago;
}

uint16_t other_servers_holding_port(pid_t server)
{
	const struct answer answer = ask(server);

	return answer.is_holding ? answer.port : 0;
}
