#include "server_question.h"

#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "job_processes.h"
#include "own_program.h"

struct local_name server_question_name(pid_t server)
{
	struct local_name name;

	snprintf(name.text, sizeof(name.text), SERVER_NAME "-%d", server);
	return name;
}

int server_question_ask(struct server_answer *answer, pid_t server)
{
	AUTO_CLOSE int fd = local_connect(server_question_name(server).text, SOCK_SEQPACKET, NULL);

	*answer = (struct server_answer){ 0 };
	if (fd < 0 ||
	    local_await(fd, answer, sizeof(*answer), NULL, 0, clock_now() + LOCAL_PEER_MS) < 0)
		return -1;
	return fd_take(&fd);
}

/* All zeros if the server does not answer, or is of another release. */
static struct server_answer ask(pid_t server)
{
	struct server_answer answer;
	int fd = server_question_ask(&answer, server);

	fd_close(&fd);
	return answer;
}

static bool is_other_server(const struct job_process *member)
{
	return member->is_server && member->process.pid != getpid() &&
	       member->process.pid != getppid();
}

uint16_t server_question_find_port(uint32_t job, uint32_t *step)
{
	AUTO_JOB_PROCESSES struct job_processes in_job = job_processes_list(job);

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

int64_t server_question_last_login(uint32_t job)
{
	AUTO_JOB_PROCESSES struct job_processes in_job = job_processes_list(job);
	int64_t ago = NEVER;

	for (size_t i = 0; i < in_job.count; i++)
		if (is_other_server(&in_job.items[i]))
			ago = clock_earlier(ago, ask(in_job.items[i].process.pid).login_ago);
	return ago;
}
