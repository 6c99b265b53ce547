/*
 * The input is a request on the channel of lent commands: a byte for the number of descriptors, a
 * byte for the packet's length, the packet, the arguments, a newline, and the environment.
 */
#include "spank/session/runner/run.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/local.h"
#include "tests/fuzz/fuzz.h"

#define FDS_MAX (LOCAL_FDS_MAX + 3)
#define PACKET_MAX 16

struct bytes {
	const uint8_t *data;
	size_t size;
};

struct request {
	size_t fd_count;
	struct bytes packet, arguments, environment;
};

static struct bytes take(struct bytes *input, size_t size)
{
	const struct bytes taken = { input->data, size < input->size ? size : input->size };

	*input = (struct bytes){ input->data + taken.size, input->size - taken.size };
	return taken;
}

static void send_raw(int channel, struct bytes packet, const int *fds, size_t count)
{
	union {
		struct cmsghdr header;
		char space[CMSG_SPACE(sizeof(int) * FDS_MAX)];
	} control = { .space = { 0 } };
	const struct msghdr message = {
		.msg_iov = &(struct iovec){ (void *)packet.data, packet.size },
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = count ? CMSG_SPACE(count * sizeof(int)) : 0,
	};

	control.header.cmsg_len = CMSG_LEN(count * sizeof(int));
	control.header.cmsg_level = SOL_SOCKET;
	control.header.cmsg_type = SCM_RIGHTS;
	memcpy(control.space + CMSG_LEN(0), fds, count * sizeof(int));
	REQUIRE(sendmsg(channel, &message, 0) == (ssize_t)packet.size);
}

/* Whether it is the packet that devssh-lend would send with these descriptors. */
static bool is_genuine(struct bytes packet, const int *ends, const int *fds)
{
	uint8_t genuine[PACKET_MAX];

	REQUIRE(local_send(ends[0], "", 0, fds, LEND_FD_COUNT) == 0);
	return recv(ends[1], genuine, sizeof(genuine), 0) == (ssize_t)packet.size &&
	       memcmp(genuine, packet.data, packet.size) == 0;
}

/* The list is those bytes, of which the last NUL may be missing. */
static void require_holds(const struct list *list, struct bytes bytes)
{
	for (size_t i = 0; i < list->count; i++) {
		const size_t length = strlen(list->items[i]);
		const struct bytes item = take(&bytes, length + 1);

		REQUIRE(item.size > 0 && item.size >= length);
		REQUIRE(memcmp(item.data, list->items[i], item.size) == 0);
	}
	REQUIRE(bytes.size == 0 && (list->count == 0 || !list->items[list->count]));
}

static void check_request(const struct request *request)
{
	/* The lists are the last two descriptors, whichever slots the packet fills. */
	const size_t count = request->fd_count;
	AUTO_CLOSE int other = fd_from_bytes("", 0);
	AUTO_CLOSE int arguments = fd_from_bytes(request->arguments.data, request->arguments.size);
	AUTO_CLOSE int environment =
		fd_from_bytes(request->environment.data, request->environment.size);
	int fds[FDS_MAX];
	int ends[2];
	struct command_request received;
	struct error err = { 0 };

	for (size_t i = 0; i < FDS_MAX; i++)
		fds[i] = i + 2 == count ? arguments : i + 1 == count ? environment : other;
	REQUIRE(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);

	const bool good = count == LEND_FD_COUNT && is_genuine(request->packet, ends, fds);

	send_raw(ends[0], request->packet, fds, count);
	if (run_receive(&received, ends[1], 1, &err) < 0) {
		REQUIRE(*err.text && (!good || request->arguments.size == 0));
	} else {
		REQUIRE(count <= LEND_FD_COUNT && received.argv.count > 0);
		REQUIRE(received.kind == TOOL_NONE || !strchr(received.argv.items[0], '/'));
		require_holds(&received.argv, request->arguments);
		require_holds(&received.environment, request->environment);
	}
	run_close(&received);
	close(ends[0]);
	close(ends[1]);
}

/* A bit for each of the low descriptors, where a leaked one would be. */
static uint64_t open_fds(void)
{
	uint64_t bits = 0;

	for (int fd = 0; fd < 16 + FDS_MAX; fd++)
		bits |= (uint64_t)(fcntl(fd, F_GETFD) >= 0) << fd;
	return bits;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size < 2)
		return 0;

	const uint64_t before = open_fds();
	struct bytes input = { data + 2, size - 2 };
	struct request request = { .fd_count = data[0] % (FDS_MAX + 1),
				   .packet = take(&input, data[1] % PACKET_MAX) };
	const uint8_t *newline = memchr(input.data, '\n', input.size);

	request.arguments = take(&input, newline ? (size_t)(newline - input.data) : input.size);
	take(&input, 1);
	request.environment = input;
	check_request(&request);
	REQUIRE(open_fds() == before);
	return 0;
}
