/*
 * The server's word in the job comment:
 *
 *     devssh=NODE:PORT,job=ID,restart=COUNT,step=STEP[,addr=ADDRESS][,state=starting]
 *             [,earlier=STEP@NODE:PORT]
 *
 * Running jobs outlive upgrades, so keys may be added, but none may change its meaning.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Slurm refuses a longer comment, so no longer word is read. */
#define COMMENT_MAX 1024

struct record {
	char node[256];
	char address[64]; /* for when the node's name leads nowhere; may be empty */
	uint16_t port;
	bool complete; /* it names its job, restart count and step */
	bool starting; /* its task has not begun: the container is being made */
	uint32_t job, restart, step;
	/* An older step's server, whose word this one replaced. Its port is 0 if there is none. */
	struct earlier_server {
		char node[256];
		uint16_t port;
		uint32_t step;
	} earlier;
};

/* Parses one whole word. On false, `record` is untouched. */
bool record_parse(struct record *record, const char *word, size_t length);

/* Finds the last word in `comment` that belongs to this run of this job. */
bool record_find(struct record *record, const char *comment, uint32_t job, uint32_t restart);

/* Turns a record into that of its earlier server. False if it names none. */
bool record_fall_back(struct record *record);

/* `comment` less every old word, plus `record` unless that is NULL. The caller frees it. */
char *record_replace(const char *comment, const struct record *record);
