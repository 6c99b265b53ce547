/* What this host's Slurm configuration lets devssh do. The caller has called cluster_open(). */
#pragma once

#include <stdbool.h>

#include "common/util/error.h"
#include "common/util/list.h"

/* A plugstack.conf that cannot be read may list it. */
bool site_has_plugin(void);

/* Adds the words of the plugin's settings, if it is listed. */
int site_add_settings(struct list *words, struct error *err);

/* Returns -1 where there is no plugin, and devssh.deny forbids doing without. */
int site_check_denial(struct error *err);
