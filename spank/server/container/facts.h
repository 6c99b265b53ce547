/* Looking at a process, for place.h. */
#pragma once

#include "spank/server/base/processes.h"
#include "spank/server/container/place.h"

/* `process` must outlive the result. */
struct process_facts facts_of(const struct process *process);
enum look facts_root_mount(pid_t pid);
