/* Looking at a process, for containment.h. */
#pragma once

#include "containment.h"
#include "spank/job/process/processes.h"

/* `process` must outlive the result. */
struct process_facts facts_of(const struct process *process);
enum look facts_root(pid_t pid);
enum look facts_root_mount(pid_t pid);

/* True for a new srun or batch script, whose container may be on its way. */
bool facts_may_start_a_step(const struct process *process);
