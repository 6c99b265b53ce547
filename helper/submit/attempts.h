/*
 * When ssh last tried to reach a saved script's job. An editor reconnects by itself, and must not
 * start a job again that has just ended. The time is that of a file in ~/.config/devssh.
 */
#pragma once

#include <stdbool.h>

#include "common/util/error.h"
#include "helper/find/lookup.h"

/* Twice the longest pause between VS Code's attempts. */
#define ATTEMPTS_PAUSE_S 60

struct attempts {
	int fd;
	struct error trouble; /* why `fd` is -1 */
	bool are_recent;      /* the last was less than ATTEMPTS_PAUSE_S before this one */
	bool is_noted;
};

/* Call it before the job is looked up, or a connection that is submitting it would count. */
void attempts_open(struct attempts *attempts, const char *cluster, const char *name);

/* Notes this attempt, as one that has met the job, live or ended. */
void attempts_note(struct attempts *attempts);

/* Notes it as one that has submitted the job, which went to `cluster`. */
void attempts_note_job(struct attempts *attempts, const char *cluster);

/* The cluster that was last noted, for the caller to free; or NULL. */
char *attempts_cluster(const struct attempts *attempts);

/* Notes it again, if it was noted: the pause begins when an attempt ends. */
void attempts_close(struct attempts *attempts);

/* `found` shows that no job `name` is live. On false, it has the status and the message. */
bool attempts_allow_start(struct attempts *attempts, struct outcome *found, const char *name);
