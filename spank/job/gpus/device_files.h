/* The device files of the node's NVIDIA GPUs. None is opened, since that may start its GPU. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "common/slurm/gpus.h"

/* The N of each /dev/nvidiaN, by the index that Slurm gives its GPU. */
struct device_files {
	uint32_t numbers[GPUS_MAX];
	unsigned int count;
};

/* `root` is the host's. Slurm goes by the files' numbers, or `by_bus` where NVML tells it those. */
struct device_files device_files_list(int root, bool by_bus);

/* Those that this process's cgroup lets it open. */
uint64_t device_files_allowed(const struct device_files *files);

/* Those that the process, or one below it, has open. */
uint64_t device_files_open_in(const struct device_files *files, pid_t pid);

/* Those that are not under a container's `root`, if others are. */
uint64_t device_files_missing(const struct device_files *files, int root);
