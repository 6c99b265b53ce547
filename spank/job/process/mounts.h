/* A process's mounts, from /proc/PID/mountinfo. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define AUTO_MOUNTS __attribute__((cleanup(mounts_free)))

struct mounts {
	char *text; /* which the items point into; NULL if it could not be read */
	struct mount {
		uint32_t id;
		const char *device;
		const char *root;  /* the directory of that device which is mounted */
		const char *point; /* where, as the process sees it */
	} * items;		   /* a mount comes after those that it covers */
	size_t count;
};

struct mounts mounts_of(pid_t pid);

/* Takes over `text`, which may be NULL. */
struct mounts mounts_parse(char *text);

void mounts_free(struct mounts *mounts);

/* The mount through which a file was opened, or 0. No two on a node have one id at one time. */
uint32_t mounts_id_of(int fd);
