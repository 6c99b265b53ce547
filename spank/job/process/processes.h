/* Processes, from /proc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define AUTO_PROCESSES __attribute__((cleanup(processes_free)))

struct process {
	pid_t pid, parent, session;
	uint64_t start;	       /* in clock ticks since boot */
	uint64_t cpu;	       /* the ticks that it has used */
	uint64_t pages;	       /* that are resident */
	uint64_t children_cpu; /* the ticks of the children that it has reaped */
	uint64_t major_faults; /* its own, and those children's */
	bool is_exiting;
	bool is_fork; /* it has not called exec */
	char state;
	char name[16];
};

struct processes {
	struct process *items; /* by rising pid, without the dead */
	size_t count;
};

/* False if it is dead, or /proc hides it. */
bool process_describe(struct process *process, pid_t pid);

/* Whether a process that was described before still runs. */
bool process_runs(const struct process *process);
int64_t process_age_ms(const struct process *process);

/* Its pid in its own PID namespace. */
pid_t process_inner_pid(pid_t pid);

/* Our user's. */
struct processes processes_list(void);

struct processes processes_below(pid_t ancestor);

void processes_free(struct processes *processes);

/* Those of its first thread, the newest last, with no look at any. Returns how many. */
size_t processes_newest_children(pid_t parent, pid_t *children, size_t most);

/* NULL if there is none. */
const struct process *processes_find(const struct processes *processes, pid_t pid);

bool processes_descends(const struct processes *processes, const struct process *process,
			pid_t ancestor);

/* Reads /proc/PID/NAME, for the caller to free; or returns NULL. */
char *process_read(pid_t pid, const char *name);

/* Opens /proc/PID/NAME, to close on exec. */
int process_open(pid_t pid, const char *name, int flags);
