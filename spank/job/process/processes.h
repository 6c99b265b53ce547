/* Processes, from /proc. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "common/util/list.h"
#include "common/util/memory.h"

#define AUTO_PROCESSES AUTO_FREE
#define AUTO_PIDS AUTO_FREE

struct process {
	pid_t pid, parent, session;
	uint64_t start;		 /* in clock ticks since boot */
	uint64_t cpu;		 /* the ticks that it has used */
	uint64_t pages;		 /* that are resident */
	uint64_t environment_at; /* an address, which an exec changes */
	uint64_t children_cpu;	 /* the ticks of the children that it has reaped */
	uint64_t major_faults;	 /* its own, and those children's */
	bool is_exiting;
	bool is_fork; /* it has not called exec */
	char state;
	char name[16];
};

struct processes {
	struct process *items; /* by rising pid, without the dead */
	size_t count;
};
BEGINS_WITH_ITEMS(struct processes);

struct pids {
	pid_t *items;
	size_t count;
};
BEGINS_WITH_ITEMS(struct pids);

struct process_link {
	char text[PATH_MAX];
};

/* False if it is dead, or /proc hides it. */
bool process_describe(struct process *process, pid_t pid);

/* The same, from the text of /proc/PID/stat, which it writes over. */
bool process_parse(struct process *process, pid_t pid, char *text);

/* Its letter in ps, or 0 if it is dead or hidden. */
char process_state(pid_t pid);

/* Whether a process that was described before still runs. */
bool process_runs(const struct process *process);
int64_t process_age_ms(const struct process *process);

/* For qsort(), of any struct that begins with a struct process. The oldest comes first. */
int process_by_age(const void *one, const void *other);
int process_by_pid(const void *one, const void *other);

/* Its pid in the PID namespace of `viewer`, which is its own or an outer one. */
pid_t process_pid_seen_by(pid_t pid, pid_t viewer);

/* Its pid in its own PID namespace. */
pid_t process_inner_pid(pid_t pid);

/* All of our user's processes. */
struct processes processes_list(void);

struct processes processes_below(pid_t ancestor);

/* NULL if there is none. */
const struct process *processes_find(const struct processes *processes, pid_t pid);

bool processes_descends(const struct processes *processes, const struct process *process,
			pid_t ancestor);

/* Reads /proc/PID/NAME, for the caller to free; or returns NULL. */
char *process_read(pid_t pid, const char *name);

/* Opens /proc/PID/NAME, to close on exec. */
int process_open(pid_t pid, const char *name, int flags);

/* Adds the strings of /proc/PID/cmdline or environ. */
void process_read_list(struct list *list, pid_t pid, const char *name);

/* Adds the pids in a file such as cgroup.procs, or a thread's `children`. */
void process_read_pids(struct pids *pids, const char *path);

/* What follows "LABEL:" in the text of a file such as `status`; or "". `text` may be NULL. */
const char *process_field(const char *text, const char *label);

/* The text of the link /proc/PID/NAME, or "". Unlike a look at the file, this never blocks. */
struct process_link process_link(pid_t pid, const char *name);

/* Adds "NAME/ENTRY" for each entry of /proc/PID/NAME. False if that cannot be read. */
bool process_list_directory(struct list *names, pid_t pid, const char *name);
