/* Our user's processes, from /proc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define AUTO_PROCESSES __attribute__((cleanup(processes_free)))

struct process {
	pid_t pid, parent, session;
	uint64_t start; /* in clock ticks since boot */
	char name[16];
};

struct processes {
	struct process *items; /* by rising pid, without the dead */
	size_t count;
};

struct processes processes_list(void);

/*
 * Our descendants, and all the others too if the kernel lists no children. With hundreds of
 * connections, each must not read the processes of all the rest.
 */
struct processes processes_below(void);
void processes_free(struct processes *processes);

/* NULL if there is none. */
const struct process *processes_find(const struct processes *processes, pid_t pid);

bool processes_descends(const struct processes *processes, const struct process *process,
			pid_t ancestor);

/* Reads /proc/PID/NAME, for the caller to free; or returns NULL. */
char *process_read(pid_t pid, const char *name);

/* Opens /proc/PID/NAME, to close on exec. */
int process_open(pid_t pid, const char *name, int flags);
