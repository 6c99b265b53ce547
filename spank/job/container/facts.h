/* Looking at a process, for containment.h. */
#pragma once

#include "containment.h"
#include "spank/job/process/processes.h"

/* `process` must outlive the result. */
struct process_facts facts_of(const struct process *process);
enum look facts_root(pid_t pid);
enum look facts_root_mount(pid_t pid);

/* True if the process's place is unknown, or if it is a new srun, whose step has yet to show. */
bool facts_may_bring_container(const struct process *process, enum containment place);
