/* What this host's Slurm configuration lets devssh do. The caller has called cluster_open(). */
#pragma once

#include <stdbool.h>

#include "common/slurm/job.h"
#include "common/slurm/settings.h"
#include "common/util/error.h"
#include "common/util/list.h"

/* Whether plugstack.conf lists devssh. A file that cannot be read counts as one that does. */
bool site_has_plugin(void);

/* Whether a container plugin comes before devssh, so that a task in a container gets no server. */
bool site_lists_container_first(void);

/* Adds the words of the plugin's settings, if it is listed. */
int site_add_settings(struct list *words, struct error *err);

/* Returns -1 where there is no plugin, and devssh.deny forbids doing without. */
int site_check_denial(struct error *err);

/* Returns -1 if partitions= leaves the job out. A node asks the controller which the job's is. */
int site_check_partition(const struct settings *settings, uint32_t job, struct error *err);

/* The same for a login node, by its own settings. It leaves any doubt to the job's node. */
int site_check_job(const struct job *job, struct error *err);
