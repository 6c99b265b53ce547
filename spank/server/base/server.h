/* What every part of devsshd knows. Its children get a copy when they fork. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/util/list.h"
#include "spank/job/process/job_context.h"

struct server {
	struct job_context job;

	/* From the plugin. */
	bool inherited;	  /* salloc asked, not this step */
	const char *keys; /* of --devssh-keys; NULL for none */
	bool idle_is_off; /* --devssh-idle=never */
	pid_t holder;	  /* Slurm's task, if the job has a hold time */
	int job_stdout;	  /* only of an attach step */

	/* From the start. */
	uint16_t port;
	int session_steps;	   /* the record of session_step.c */
	int container_notes;	   /* the listener of common/proto/container_note.h, or -1 */
	struct refusals *refusals; /* in memory that all forks share */
	int lifeline[2]; /* a pipe, whose writing end only the main process holds, until it ends */

	/* From the start-up child. */
	uint32_t probe_seconds; /* sshd's ClientAliveInterval */
	struct list sshd_options;
	struct list key_files;
	int host_key; /* a copy in memory, so that no connection waits for the home */
	int key_lock; /* held by the one process that may be reading the key files */
};
