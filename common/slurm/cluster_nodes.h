/* The cluster's nodes, and Slurm's lists of them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/util/list.h"
#include "gres.h"
#include "job.h"

#define AUTO_NODES __attribute__((cleanup(cluster_free_nodes)))

struct nodes {
	void *answer;
};

/* One node, or all if `only` is NULL. None if the controller will not tell (PrivateData=nodes). */
void cluster_load_nodes(struct nodes *nodes, const char *only);
void cluster_free_nodes(struct nodes *nodes);

/* The node's NodeAddr, which points into `nodes`; empty if it is not known. */
const char *cluster_node_address(const struct nodes *nodes, const char *node);

/* These take a list of nodes as Slurm writes it: gpu[01-04]. */
bool cluster_lists_node(const char *nodes, const char *node);
size_t cluster_count_nodes(const char *nodes);
bool cluster_first_node(char *out, size_t size, const char *nodes);
void cluster_list_nodes(struct list *names, const char *nodes);

/* Numbers, in any order, as Slurm writes them in such a list: 0-3,7. The caller frees it. */
char *cluster_ranges(const uint32_t *numbers, size_t count);

/* The devices that a job from cluster_load_job_detail() has on one of its nodes. */
struct gres cluster_gres_on(const struct job *job, const char *node);
