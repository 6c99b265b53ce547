/* What every part of devsshd knows. Its children get a copy when they fork. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/auth/owner.h"
#include "common/proto/target.h"
#include "common/slurm/cluster.h"
#include "common/slurm/place_option.h"
#include "common/slurm/settings.h"
#include "common/util/list.h"

#define ENTER_LIBRARY PKGLIBEXECDIR "/libdevssh-enter.so"

struct task {
	uint32_t number; /* its SLURM_PROCID. The server of any but task 0 only stands by, to hold
			    it. */
	pid_t pid;
	int ended;	/* turns readable when slurmstepd reports its end */
	int process;	/* a pidfd, or -1: under --wait-for-children, that report waits for us */
	int exec_watch; /* turns readable when it execs; -1 once it has been seen */
	int job_environment; /* as it was before any container changed it */
	struct target target;
};

struct server {
	/* From the plugin. */
	uint32_t job, step;
	const char *node;
	bool inherited;		 /* salloc asked, not this step */
	const char *keys;	 /* of --devssh-keys; NULL for none */
	uint32_t idle;		 /* seconds; 0 for never */
	bool idle_is_off;	 /* --devssh-idle=never */
	enum place_option place; /* of this step's --devssh-place */
	uint32_t hold;		 /* seconds; 0 for none */
	pid_t holder;		 /* Slurm's task, if `hold` is set */
	bool attach;		 /* this is an attach step */
	struct settings settings;
	int job_stdout; /* only of an attach step */

	/* From the start. */
	struct owner owner;
	uint16_t port;
	int library; /* held open, so that an upgrade cannot pair us with another release's */
	struct task task;
	struct runtime_directory directory;
	int last_program;		  /* the record of running_program.c */
	int session_steps;		  /* the record of session_step.c */
	int container_notes;		  /* the listener of common/proto/container_note.h, or -1 */
	struct evidence_record *evidence; /* these two are in memory that all forks share */
	struct refusals *refusals;
	int lifeline[2]; /* a pipe, whose writing end only the main process holds, until it ends */
	bool is_holding; /* the task has failed, and is held */

	/* From the start-up child. */
	struct cluster cluster;
	uint32_t probe_seconds; /* sshd's ClientAliveInterval */
	struct list sshd_options;
	struct list key_files;
	int host_key; /* a copy in memory, so that no connection waits for the home */
	int key_lock; /* held by the one process that may be reading the key files */
};
