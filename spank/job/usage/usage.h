/* What the job's processes on this node have used so far. devssh's own are left out. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The first three include the children that have ended. */
enum usage_count {
	USAGE_CPU_MS,
	USAGE_READ, /* bytes, as the next two are */
	USAGE_WRITTEN,
	USAGE_TCP,
	USAGE_UNSEEN_NS, /* the CPU time of the processes whose I/O cannot be counted */
	/*
	 * A digest of the roots: the processes whose parent is not counted, such as tasks and
	 * daemons. When a root ends, no parent takes over its counts.
	 */
	USAGE_ROOTS,
	USAGE_COUNT
};

struct usage {
	uint64_t counts[USAGE_COUNT];
	bool awaits_device; /* a process has a GPU or the like open, or is blocked on storage */
	bool runs_exec_all; /* someone is running devssh exec --all */
};

/* It may block, as any look into another process may. */
struct usage usage_read(uint32_t job);
