/* Our user's processes and their parents, since not every kernel lists children. */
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

/*
 * From now on, this process and its forks share their scans of /proc. Otherwise, when a job ends
 * with hundreds of connections, each would read the processes of all the others.
 */
void processes_share(void);

/* Never from a scan that began before this call. */
struct processes processes_list(void);
void processes_free(struct processes *processes);

/* NULL if there is none. */
const struct process *processes_find(const struct processes *processes, pid_t pid);

bool processes_descends(const struct processes *processes, const struct process *process,
			pid_t ancestor);

/* Reads /proc/PID/NAME, for the caller to free; or returns NULL. */
char *process_read(pid_t pid, const char *name);

/* Opens /proc/PID/NAME, to close on exec. */
int process_open(pid_t pid, const char *name, int flags);
