#include "other_servers.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "spank/job/process/job_processes.h"
#include "spank/job/process/server_question.h"
#include "spank/job/ranks/held.h"

int other_servers_listen(void)
{
	return local_listen(server_question_name(getpid()).text, SOCK_SEQPACKET);
}

bool other_servers_answer(const struct server *server, int listener, int64_t last_login)
{
	AUTO_CLOSE int asker = local_accept(listener, NULL);
	struct server_answer answer;

	/* Clear the padding too, since it is sent. */
	memset(&answer, 0, sizeof(answer));
	if (!server->idle_is_off)
		answer.login_ago = last_login ? clock_now() - last_login : NEVER;
	answer.port = server->port;
	answer.is_holding = server->job.is_holding;
	if (asker < 0 || local_send(asker, &answer, sizeof(answer), NULL, 0) < 0)
		return false;
	if (answer.is_holding)
		held_send(asker, &server->job);
	return true;
}

/* All zeros if the server does not answer, or is of another release. */
static struct server_answer ask(pid_t server)
{
	struct server_answer answer;
	AUTO_CLOSE int fd = server_question_ask(&answer, server);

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
