/* Telling a session that the kernel has killed for want of memory. */
#pragma once

#include <stdint.h>

#define OOM_NOTICE                                                                                 \
	"the job is out of memory, so the kernel has killed a process; those of sessions go before the job's own, so use less here, or ask for more with --mem"

/* How many it has killed so far, by a cgroup's memory.events or memory.oom_control. */
uint32_t oom_kills(int events);
