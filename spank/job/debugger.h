/*
 * Yama lets a debugger attach only to its own descendants, unless it has CAP_SYS_PTRACE in the
 * target's user namespace. Whoever joins a namespace that they own has that, and may keep it.
 */
#pragma once

#include "spank/job/process/job_context.h"

/* A variable of the job's, with the value "no": bubblewrap will not start with a capability. */
#define DEBUGGER_OPT_OUT "DEVSSH_PTRACE"

/* Yama's ptrace_scope; 0 if the kernel has none. */
uint32_t debugger_yama_scope(void);
/* True just where that is needed, helps, and is allowed. */
bool debugger_gets_capability(const struct job_context *job, const struct target *target);
