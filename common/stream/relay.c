#include "relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"

#define CHUNK (1 << 20)
/* ssh writes 32 KiB at a time. In a bulk copy, letting more gather saves most of the wake-ups. */
#define BULK (16 << 10)
#define GATHER_US 1000
#define BULK_ENDS_MS 50
#define LOGOUT_MS 150 /* a client that is logging out closes within this of its server */

static struct {
	int input, far;
	atomic_bool ended;
} upstream;

/*
 * Between a pipe and the socket, with no copy through us, until the data pauses.
 * splice() holds the pipe's lock while it waits, which would stall the pipe's other user, so the
 * waiting is done in poll(). Returns false if splice() has failed, or met the end: read() and
 * write() work without a pipe, and tell which side broke.
 */
static bool splice_bulk(int from, int to)
{
	const bool outward = to == upstream.far;
	/* The pipe grows only for a bulk copy, since all of a user's pipes share one allowance. */
	const bool roomy = fcntl(outward ? from : to, F_SETPIPE_SZ, CHUNK) >= 0;
	bool usable = true;

	if (outward)
		fcntl(to, F_SETFL, O_NONBLOCK);
	while (usable && fd_wait(from, POLLIN, clock_now() + BULK_ENDS_MS) == 0) {
		const ssize_t moved = splice(from, NULL, to, NULL, CHUNK, SPLICE_F_NONBLOCK);

		if (moved < 0 && (errno == EAGAIN || errno == EINTR))
			fd_wait(to, POLLOUT, NEVER);
		else if (moved <= 0)
			usable = false;
		else if (roomy && moved >= BULK && moved < CHUNK / 2)
			usleep(GATHER_US);
	}
	if (outward)
		fcntl(to, F_SETFL, 0);
	return usable;
}

/*
 * Returns true if it was `from` that ended. Keystrokes take a blocking read and a write, which is
 * quicker for them than poll() and splice().
 */
static bool move(int from, int to)
{
	AUTO_FREE char *buffer = memory_resize(NULL, CHUNK, 1);
	bool may_splice = true;

	for (;;) {
		const ssize_t got = read(from, buffer, CHUNK);

		if (got < 0 && (errno == EINTR || errno == EAGAIN))
			fd_wait(from, POLLIN, NEVER);
		else if (got <= 0)
			return true;
		else if (fd_write_all(to, buffer, (size_t)got) < 0)
			return false;
		else if (got >= BULK && may_splice)
			may_splice = splice_bulk(from, to);
	}
}

static void *run_upstream(void *unused)
{
	if (move(upstream.input, upstream.far)) {
		upstream.ended = true;
		shutdown(upstream.far, SHUT_WR);
		clock_sleep(LAST_OUTPUT_MS);
		shutdown(upstream.far, SHUT_RD);
	}
	return unused;
}

bool relay_run(int input, int output, int far)
{
	pthread_t thread;

	upstream.input = input;
	upstream.far = far;
	errno = pthread_create(&thread, NULL, run_upstream, NULL);
	if (errno != 0) {
		text_print(STDERR_FILENO,
			   "%s: cannot start a thread: %s; end some of your processes on this host",
			   program_invocation_short_name, strerror(errno));
		_exit(EXIT_FAILURE);
	}
	pthread_detach(thread);
	return move(far, output) && !upstream.ended &&
	       fd_wait(input, POLLRDHUP, clock_now() + LOGOUT_MS) < 0 && !upstream.ended;
}
