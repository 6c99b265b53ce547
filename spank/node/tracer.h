/* Reading one process's stack with a tool of the host's, and leaving that process as it was. */
#pragma once

#include "common/util/error.h"
#include "common/util/list.h"
#include "spank/job/process/processes.h"

/* The longest that a tool may take. gdb is slow to load the symbols of large libraries. */
#define TRACER_PYTHON_MS 10000
#define TRACER_NATIVE_MS 20000

/* Whether the process has mapped a file of Python's. */
bool tracer_is_python(pid_t pid);

/*
 * Adds the main thread's frames, as frames.h gives them. Returns -1 with the reason in `err`, which
 * holds no pid or address, so that processes which fail alike form one group.
 *
 * The caller has no other children: it adopts the tool's, and all are killed before this returns.
 */
int tracer_read(struct list *frames, const struct process *process, bool is_native,
		struct error *err);
