/*
 * Many byte streams, called channels, over one link. Both ends run this same code; one of them
 * opens the channels. Each frame has a type of one byte, then a channel and a count of four bytes
 * each, big-endian:
 *
 *     O  open   a new channel
 *     D  data   `count` bytes follow, MUX_DATA_MAX at most
 *     A  ack    `count` bytes have been passed on, so as many more may be sent
 *     E  end    the sender has no more data
 *
 * A channel has at most MUX_WINDOW bytes on their way in each direction. So the link can always be
 * read, and a channel whose reader stalls holds up no other.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MUX_DATA_MAX (32U << 10)
#define MUX_WINDOW (512U << 10)

struct mux_queue {
	unsigned char *bytes;
	size_t start, length, size;
};

/* The caller sets the first four, and zeroes the rest. */
struct mux {
	int input, output; /* the link, which must not block; they may be one descriptor */
	/* Returns the socket for a channel that the other end opens, or -1. NULL on that end. */
	int (*accept)(void *context);
	void *context;

	struct mux_channel *channels;
	size_t count; /* of open channels */
	uint32_t last_id;
	struct mux_queue received, to_send;
};

enum mux_event {
	MUX_QUIET,
	MUX_CALLED, /* `other` is readable */
	MUX_ENDED,  /* the link has closed, or brought what is no frame */
};

/* Opens a channel for a socket, and closes that once both directions have ended. */
void mux_open(struct mux *mux, int fd);

/* Waits once, until `deadline` at most, and moves what can be moved. `other` may be -1. */
enum mux_event mux_turn(struct mux *mux, int other, int64_t deadline);

/* Closes every channel, but not the link. */
void mux_free(struct mux *mux);
