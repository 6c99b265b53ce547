/* What every part of devsshd knows. Its children get a copy when they fork. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "spank/job/process/job_context.h"

/* Files in memory that start-up makes for every connection's sshd. */
enum sshd_file {
	SSHD_OPTIONS,	/* a list of arguments */
	SSHD_KEY_FILES, /* a list: the paths of the owner's authorized_keys; also their lock */
	SSHD_HOST_KEY,	/* a copy, so that no connection waits for the home */
	SSHD_FILE_COUNT,
};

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
	struct error *ending; /* likewise: why the server ends its sessions; empty until then */
	int lifeline[2]; /* a pipe, whose writing end only the main process holds, until it ends */

	/* From the start-up worker. */
	bool is_prepared;	/* it has found that a login can work, and has filled in the rest */
	uint32_t probe_seconds; /* sshd's ClientAliveInterval */
	int sshd_files[SSHD_FILE_COUNT];
};
