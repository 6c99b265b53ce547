#include "pmix_relay.h"

#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/tcp.h"

#define CONNECTIONS_MAX 64 /* anyone on the node can reach the port, as they can Slurm's */
#define STACK_BYTES ((size_t)256 << 10)

static int ranks_listener;
static uint16_t slurms_port;
static sem_t room;

static int connect_to_slurm(void)
{
	const struct sockaddr_in address = { .sin_family = AF_INET,
					     .sin_port = htons(slurms_port),
					     .sin_addr = { htonl(INADDR_LOOPBACK) } };
	AUTO_CLOSE int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	return connect(fd, (const struct sockaddr *)&address, sizeof(address)) < 0 ? -1 :
										     fd_take(&fd);
}

/* False once `from` has closed. What cannot be written is dropped, as its reader has gone. */
static bool pass_on(int from, int to)
{
	char bytes[16384];
	const ssize_t length = read(from, bytes, sizeof(bytes));

	if (length > 0)
		fd_write_all(to, bytes, (size_t)length);
	return length > 0;
}

static void relay(int rank, int slurm)
{
	struct pollfd watched[] = { { rank, POLLIN, 0 }, { slurm, POLLIN, 0 } };
	bool was_answered = false;

	tcp_send_at_once(rank);
	tcp_send_at_once(slurm);
	for (;;) {
		if (poll(watched, COUNT_OF(watched), -1) <= 0)
			continue;
		if (watched[1].revents && !pass_on(slurm, rank))
			return;
		was_answered = was_answered || watched[1].revents;
		if (!watched[0].revents || pass_on(rank, slurm))
			continue;
		/* A client that left before Slurm answered was no rank, and Slurm would wait for
		 * its greeting. */
		if (!was_answered)
			return;
		watched[0].fd = -1;
	}
}

static bool start_thread(void *(*work)(void *))
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	/* The default is the job's limit on the stack, which may be gigabytes. */
	pthread_attr_setstacksize(&attributes, STACK_BYTES);

	const bool started = pthread_create(&thread, &attributes, work, NULL) == 0;

	pthread_attr_destroy(&attributes);
	return started;
}

/* Each thread accepts one connection, starts the next thread, and then relays. */
static void *serve(void *unused)
{
	AUTO_CLOSE int rank = -1;

	TEMP_FAILURE_RETRY(sem_wait(&room));
	while ((rank = accept4(ranks_listener, NULL, NULL, SOCK_CLOEXEC)) < 0 ||
	       !start_thread(serve)) {
		fd_close(&rank);
		clock_sleep(RETRY_FIRST_MS);
	}

	AUTO_CLOSE int slurm = connect_to_slurm();

	if (slurm >= 0)
		relay(rank, slurm);
	sem_post(&room);
	return unused;
}

void pmix_relay_start(int listener, uint16_t port)
{
	ranks_listener = listener;
	slurms_port = port;
	sem_init(&room, 0, CONNECTIONS_MAX);
	/* With no thread to accept, close the port, so that a rank is refused and does not hang. */
	if (!start_thread(serve))
		close(listener);
}
