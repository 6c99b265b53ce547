/*
 * Whether a process only runs another program, or is the program and has a helper. Its name is no
 * evidence: anything can be a wrapper.
 */
#pragma once

#include <stdbool.h>

#include "common/util/list.h"
#include "spank/job/process/processes.h"

struct seen_process {
	struct process process; /* pid 0 for none */
	struct list environment;
	bool is_script;	  /* it lives to run commands, as a shell does */
	bool waits;	  /* it is blocked until a child ends */
	bool has_workers; /* it has several children, and the program below runs its own executable */
};

/* No system calls. `below` is the program that was found among its descendants. */
bool wrapper_of(const struct seen_process *parent, const struct seen_process *below);

/* False for a script, and for none. */
bool wrapper_is_program(const struct seen_process *seen);
bool wrapper_has_worked(const struct seen_process *seen);

/* Of two commands of one script, whether the newer only watches, as `tail -f` does. */
bool wrapper_is_monitor_of(const struct seen_process *newer, const struct seen_process *older);

/* Of two commands in one pipeline, whether `one` is rather the program than `other` is. */
bool wrapper_outranks(const struct seen_process *one, const struct seen_process *other);
