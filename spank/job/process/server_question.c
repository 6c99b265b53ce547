#include "server_question.h"

#include <stdio.h>
#include <sys/socket.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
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
