/* Going down from a task, through scripts and wrappers, to the program that it is running. */
#pragma once

#include "wrapper.h"

#define AUTO_SEEN __attribute__((cleanup(program_search_forget)))

enum search_kind {
	/* For an environment: these pass over a program that has written over its own. */
	SEARCH_HOST, /* and over one in a container */
	SEARCH_ANYWHERE,
	/* For a pid: any program. */
	SEARCH_PID,
};

/* `start` is the task's. The result is a script if that is between commands, or has pid 0. */
struct seen_process program_search(pid_t task, uint64_t start, enum search_kind kind);
void program_search_forget(struct seen_process *seen);

/* True for a shell, and for the like that live to run commands. */
bool program_search_is_script(pid_t pid);
