/* Gathering what the one-time set-up needs to know of this host and user. */
#pragma once

#include "common/slurm/cluster.h"
#include "common/util/error.h"
#include "common/util/list.h"

/* These return the text to print, for the caller to free; or NULL. A NULL `login` is this host. */
char *setup_ssh_config(const struct cluster *cluster, const char *login, bool elsewhere,
		       struct error *err);
char *setup_known_hosts(const struct cluster *cluster, struct error *err);

/* `jobs` are the names that get a Host line of their own, so that editors list them. */
char *setup_script(const struct cluster *cluster, const char *login, const char *name,
		   const struct list *jobs, bool elsewhere, bool powershell, struct error *err);
