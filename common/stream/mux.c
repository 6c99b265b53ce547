#include "mux.h"

#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"

#define HEADER 9
#define LINK_READ (128U << 10)
/* Past this, data stays in its channel's socket, so another channel's keystroke does not wait. */
#define BACKLOG (64U << 10)

enum frame_type { FRAME_OPEN = 'O', FRAME_DATA = 'D', FRAME_ACK = 'A', FRAME_END = 'E' };
enum { WATCH_INPUT, WATCH_OUTPUT, WATCH_OTHER, WATCH_CHANNELS };

struct frame {
	enum frame_type type;
	uint32_t channel, count;
};

struct mux_channel {
	uint32_t id;
	int fd;
	uint32_t credit; /* what we may still send */
	uint32_t owed;	 /* passed on, but not yet acknowledged */
	struct mux_queue inbound;
	bool sent_end, got_end, passed_end;
};

static unsigned char *queue_head(const struct mux_queue *queue)
{
	return queue->bytes + queue->start;
}

/* Where `length` more bytes can go. */
static unsigned char *queue_room(struct mux_queue *queue, size_t length)
{
	const size_t needed = queue->length + length;

	if (queue->start + needed > queue->size) {
		if (queue->length > 0)
			memmove(queue->bytes, queue_head(queue), queue->length);
		queue->start = 0;
		/* With room to spare, so that a full queue is not moved for each frame. */
		if (needed + needed / 2 > queue->size) {
			queue->size = 2 * needed;
			queue->bytes = memory_resize(queue->bytes, queue->size, 1);
		}
	}
	return queue_head(queue) + queue->length;
}

static void queue_add(struct mux_queue *queue, const void *data, size_t length)
{
	memcpy(queue_room(queue, length), data, length);
	queue->length += length;
}

static void queue_drop(struct mux_queue *queue, size_t length)
{
	queue->length -= length;
	queue->start = queue->length ? queue->start + length : 0;
}

static bool may_work_later(void)
{
	return errno == EAGAIN || errno == EINTR;
}

static void send_header(struct mux *mux, enum frame_type type, uint32_t channel, uint32_t count)
{
	const uint32_t numbers[] = { htonl(channel), htonl(count) };

	queue_add(&mux->to_send, &(unsigned char){ (unsigned char)type }, 1);
	queue_add(&mux->to_send, numbers, sizeof(numbers));
}

static struct frame parse_header(const unsigned char *header)
{
	uint32_t numbers[2];

	memcpy(numbers, header + 1, sizeof(numbers));
	return (struct frame){ (enum frame_type)header[0], ntohl(numbers[0]), ntohl(numbers[1]) };
}

static void add_channel(struct mux *mux, uint32_t id, int fd)
{
	*ARRAY_ADD(mux->channels, mux->count) =
		(struct mux_channel){ .id = id, .fd = fd, .credit = MUX_WINDOW };
}

static void remove_channel(struct mux *mux, size_t index)
{
	fd_close(&mux->channels[index].fd);
	free(mux->channels[index].inbound.bytes);
	mux->channels[index] = mux->channels[--mux->count];
}

static struct mux_channel *find_channel(const struct mux *mux, uint32_t id)
{
	for (size_t i = 0; i < mux->count; i++)
		if (mux->channels[i].id == id)
			return &mux->channels[i];
	return NULL;
}

void mux_open(struct mux *mux, int fd)
{
	add_channel(mux, ++mux->last_id, fd);
	send_header(mux, FRAME_OPEN, mux->last_id, 0);
}

static void accept_channel(struct mux *mux, uint32_t id)
{
	const int fd = mux->accept(mux->context);

	if (fd < 0)
		send_header(mux, FRAME_END, id, 0);
	else
		add_channel(mux, id, fd);
}

/* False if it breaks the rules. A channel that is not known may have ended, or been refused. */
static bool take_frame(struct mux *mux, struct frame frame, const unsigned char *data)
{
	struct mux_channel *channel = find_channel(mux, frame.channel);

	switch (frame.type) {
	case FRAME_OPEN:
		if (channel || !mux->accept)
			return false;
		accept_channel(mux, frame.channel);
		return true;
	case FRAME_DATA:
		if (!channel)
			return true;
		if (channel->got_end || frame.count == 0 ||
		    channel->inbound.length + channel->owed + frame.count > MUX_WINDOW)
			return false;
		queue_add(&channel->inbound, data, frame.count);
		return true;
	case FRAME_ACK:
		if (channel && frame.count > MUX_WINDOW - channel->credit)
			return false;
		if (channel)
			channel->credit += frame.count;
		return true;
	case FRAME_END:
		if (channel)
			channel->got_end = true;
		return true;
	default:
		return false;
	}
}

static bool read_link(struct mux *mux)
{
	struct mux_queue *queue = &mux->received;
	const ssize_t got = read(mux->input, queue_room(queue, LINK_READ), LINK_READ);

	if (got <= 0)
		return got < 0 && may_work_later();
	queue->length += (size_t)got;
	while (queue->length >= HEADER) {
		const struct frame frame = parse_header(queue_head(queue));
		const size_t payload = frame.type == FRAME_DATA ? frame.count : 0;

		if (payload > MUX_DATA_MAX)
			return false;
		if (queue->length < HEADER + payload)
			break;
		if (!take_frame(mux, frame, queue_head(queue) + HEADER))
			return false;
		queue_drop(queue, HEADER + payload);
	}
	return true;
}

static bool write_link(struct mux *mux)
{
	struct mux_queue *queue = &mux->to_send;
	const ssize_t written =
		queue->length ? write(mux->output, queue_head(queue), queue->length) : 0;

	if (written < 0)
		return may_work_later();
	queue_drop(queue, (size_t)written);
	return true;
}

static void read_channel(struct mux *mux, struct mux_channel *channel)
{
	unsigned char data[MUX_DATA_MAX];
	const size_t most = channel->credit < sizeof(data) ? channel->credit : sizeof(data);
	const ssize_t got = recv(channel->fd, data, most, MSG_DONTWAIT);

	if (got > 0) {
		send_header(mux, FRAME_DATA, channel->id, (uint32_t)got);
		queue_add(&mux->to_send, data, (size_t)got);
		channel->credit -= (uint32_t)got;
	} else if (got == 0 || !may_work_later()) {
		send_header(mux, FRAME_END, channel->id, 0);
		channel->sent_end = true;
	}
}

static void write_channel(struct mux *mux, struct mux_channel *channel)
{
	struct mux_queue *queue = &channel->inbound;

	if (queue->length > 0) {
		const ssize_t sent = send(channel->fd, queue_head(queue), queue->length,
					  MSG_DONTWAIT | MSG_NOSIGNAL);

		if (sent < 0 && may_work_later())
			return;

		/* What has no reader any more is dropped, so that the sender gets to its end. */
		const size_t passed = sent < 0 ? queue->length : (size_t)sent;

		queue_drop(queue, passed);
		channel->owed += (uint32_t)passed;
	}
	if (channel->owed >= MUX_WINDOW / 4) {
		send_header(mux, FRAME_ACK, channel->id, channel->owed);
		channel->owed = 0;
	}
	if (channel->got_end && queue->length == 0 && !channel->passed_end) {
		shutdown(channel->fd, SHUT_WR);
		channel->passed_end = true;
	}
}

/* poll() reports a hang-up whatever was asked for, so a socket with nothing to do is left out. */
static struct pollfd watch_channel(const struct mux *mux, const struct mux_channel *channel)
{
	const bool reads =
		!channel->sent_end && channel->credit > 0 && mux->to_send.length < BACKLOG;
	const int events = (reads ? POLLIN : 0) | (channel->inbound.length ? POLLOUT : 0);

	return (struct pollfd){ events ? channel->fd : -1, (short)events, 0 };
}

enum mux_event mux_turn(struct mux *mux, int other, int64_t deadline)
{
	const size_t count = mux->count;
	AUTO_FREE struct pollfd *watched =
		memory_resize(NULL, WATCH_CHANNELS + count, sizeof(*watched));
	struct pollfd *sockets = watched + WATCH_CHANNELS;

	watched[WATCH_INPUT] = (struct pollfd){ mux->input, POLLIN, 0 };
	watched[WATCH_OUTPUT] =
		(struct pollfd){ mux->to_send.length ? mux->output : -1, POLLOUT, 0 };
	watched[WATCH_OTHER] = (struct pollfd){ other, POLLIN, 0 };
	for (size_t i = 0; i < count; i++)
		sockets[i] = watch_channel(mux, &mux->channels[i]);
	if (poll(watched, WATCH_CHANNELS + count, clock_timeout(deadline)) < 0)
		return errno == EINTR ? MUX_QUIET : MUX_ENDED;

	for (size_t i = 0; i < count; i++)
		if ((sockets[i].events & POLLIN) && (sockets[i].revents & ~POLLOUT))
			read_channel(mux, &mux->channels[i]);
	if (watched[WATCH_INPUT].revents && !read_link(mux))
		return MUX_ENDED;
	for (size_t i = mux->count; i-- > 0;) {
		write_channel(mux, &mux->channels[i]);
		if (mux->channels[i].sent_end && mux->channels[i].passed_end)
			remove_channel(mux, i);
	}
	if (!write_link(mux))
		return MUX_ENDED;
	return watched[WATCH_OTHER].revents ? MUX_CALLED : MUX_QUIET;
}

void mux_free(struct mux *mux)
{
	while (mux->count > 0)
		remove_channel(mux, 0);
	free(mux->channels);
	free(mux->received.bytes);
	free(mux->to_send.bytes);
	*mux = (struct mux){ .input = -1, .output = -1 };
}
