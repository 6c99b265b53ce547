/* Some of a node's GPUs. It is plain data with no padding, so it may be sent or compared as bytes. */
#pragma once

#include <stdint.h>

#define GPUS_MAX 64

struct gpus {
	uint64_t devices; /* bit N stands for the node's GPU N, as gres.conf counts them */
	uint64_t known;	  /* 1 or 0; if 0, then so is `devices` */
};
