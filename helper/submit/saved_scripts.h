/* The scripts in ~/.config/devssh/jobs. Each NAME.sbatch there defines the job NAME. */
#pragma once

#include "common/util/list.h"
#include "helper/find/specifier.h"

/* Adds their names, sorted. */
void saved_scripts_list(struct list *names);

/*
 * Finds the script that `typed` names, with or without places after it. Returns its path, for the
 * caller to free, and sets `job` to its name and those places; or returns NULL.
 */
char *saved_scripts_find(struct specifier *job, const struct specifier *typed);
