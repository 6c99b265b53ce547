/*
 * Lines for an output that may stall, such as a full pipe or syslog. They wait in a socket, and one
 * worker at a time passes them on. While the socket is full, new ones are dropped.
 */
#pragma once

#include "common/util/worker.h"

struct log_queue {
	void (*deliver)(int fd, const char *line);
	int fd; /* kept open for that; may be -1 */
	int queue[2];
	struct worker writer;
};

/* `deliver` and `fd` are filled in already. Returns 0, or -1 with errno. */
int log_queue_open(struct log_queue *log_queue);

/* From the main process, or a child that has kept `queue[1]`. */
void log_queue_add(const struct log_queue *log_queue, const char *line);

/*
 * For the main process: starts the child if it is needed. Returns a descriptor that turns readable
 * when to call again, or -1 if that is when a child ends.
 */
int log_queue_attend(struct log_queue *log_queue);
