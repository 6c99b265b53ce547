/*
 * Lines for a place that may stall, such as a full pipe or syslog. They wait in a socket, and one
 * child at a time passes them on. While the socket is full, new ones are dropped.
 */
#pragma once

#include <sys/types.h>

struct outlet {
	void (*deliver)(int fd, const char *line);
	int fd; /* kept open for that; may be -1 */
	int queue[2];
	pid_t writer;
};

/* `deliver` and `fd` are filled in already. Returns 0, or -1 with errno. */
int outlet_open(struct outlet *outlet);

/* From the main process, or a child that has kept `queue[1]`. */
void outlet_add(const struct outlet *outlet, const char *line);

/*
 * For the main process: starts the child if it is needed. Returns a descriptor that turns readable
 * when to call again, or -1 if that is when a child ends.
 */
int outlet_attend(struct outlet *outlet);
