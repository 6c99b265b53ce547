/*
 * What an salloc on this host was told. It runs nothing on the job's nodes, so until its first step
 * only its shell's environment has its options.
 */
#pragma once

#include <stdint.h>

#include "common/slurm/place_option.h"

/* A sign of a container counts as SAID_CONTAINER. */
enum place_option salloc_place(uint32_t job);
