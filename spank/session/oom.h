/* Whom the kernel kills first when memory runs out, and telling a session that it has. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#define OOM_REMEDY                                                                                 \
	"; those of sessions go before the job's own, so use less here, or ask for more with --mem"
#define OOM_NOTICE "the job is out of memory, so the kernel has killed a process" OOM_REMEDY
#define OOM_NOTICE_TO_COMMAND                                                                      \
	"the job is out of memory, so the kernel has ended this process" OOM_REMEDY

/* How many it has killed so far, by a cgroup's memory.events or memory.oom_control. */
uint32_t oom_kills(int events);

/* Makes this process, and what it starts from now on, go before any of the job's own. */
void oom_go_first(void);

/* Undoes that, for this process or for one that it has started since. */
void oom_stand_back(pid_t pid);
