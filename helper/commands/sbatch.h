/* Running sbatch, away from our own stdin and stdout, which may be an SSH stream. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "common/util/error.h"

struct sbatch {
	pid_t pid;
	int output, errors;
};

struct sbatch_result {
	int status;
	uint32_t job;	   /* 0 if it named none */
	char cluster[128]; /* where that is; empty if it did not say */
	struct error said; /* its stderr, as one line */
};

/* `cluster` may be NULL. sbatch inherits `lock`, unless that is -1, and so holds it even if we are
 * killed. */
int sbatch_start(struct sbatch *sbatch, const char *cluster, const char *name, const char *script,
		 int lock, struct error *err);

/* Waits for it to end, until `deadline`. */
bool sbatch_has_ended(const struct sbatch *sbatch, int64_t deadline);

/* Ends it if it still runs, which leaves a job that it has submitted alone. */
struct sbatch_result sbatch_finish(struct sbatch *sbatch);
