/* The cgroups that Slurm has put us in, of either version. */
#pragma once

/* The directory for `controller`, or with NULL one that names our step. The caller frees it. */
char *cgroup_directory(const char *controller);

/* Opens the file that oom_kills() reads, or returns -1. */
int cgroup_open_memory_events(void);
