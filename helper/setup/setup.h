/* Gathering what the one-time set-up needs to know of this host and user. */
#pragma once

#include "common/slurm/cluster.h"
#include "common/util/error.h"
#include "common/util/list.h"

struct setup_request {
	enum { SETUP_SSH_CONFIG, SETUP_SH, SETUP_POWERSHELL } form;
	const struct cluster *cluster;
	const char *login; /* NULL for this host's own name */
	const char *name;  /* for JOB.NAME; NULL for the cluster's own */
	/* For a script: the names that get a Host line of their own, so that editors list them. */
	const struct list *jobs;
};

/* These return the text to print, for the caller to free; or NULL. */
char *setup_text(const struct setup_request *request, struct error *err);

/* `name` is the cluster's, or what stands for it. It makes the host key if there is none. */
char *setup_known_hosts(const char *name, struct error *err);
