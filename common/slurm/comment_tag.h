/*
 * The server's tag in the job comment:
 *
 *     devssh=NODE:PORT,job=ID,restart=COUNT,step=STEP[,addr=ADDRESS][,state=starting]
 *             [,earlier=STEP@NODE:PORT][,seen=TIME][,place=host|container][,container=yes]
 *
 * Running jobs outlive upgrades, so keys may be added, but none may change its meaning.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "place_option.h"
#include "step.h"

/* Slurm refuses a longer comment, so no longer tag is read. */
#define COMMENT_MAX 1024
#define COMMENT_TAG_NODE_SIZE 256

struct comment_tag {
	char node[COMMENT_TAG_NODE_SIZE];
	char address[64]; /* for when the node's name leads nowhere; may be empty */
	uint16_t port;
	bool starting; /* its task has not begun: the container is being made */
	uint32_t job, restart, step;
	bool has_seen; /* --devssh-idle is counting, so a server that ends should set `seen` */
	uint32_t seen; /* the last login to such a server, in seconds since 1970; 0 for none */
	enum place_option place; /* of --devssh-place, for the job's other servers */
	bool has_container;	 /* a server has found that the job uses one */
	/* An older step's server, whose tag this one replaced. Its port is 0 if there is none. */
	struct earlier_server {
		char node[COMMENT_TAG_NODE_SIZE];
		uint16_t port;
		uint32_t step;
	} earlier;
};

/* Parses one whole tag. On false, `tag` is untouched. */
bool comment_tag_parse(struct comment_tag *tag, const char *word, size_t length);

/* Finds the last tag in `comment` that belongs to this run of this job. */
bool comment_tag_find(struct comment_tag *tag, const char *comment, uint32_t job, uint32_t restart);

/* Turns a tag into that of its earlier server. False if it names none. */
bool comment_tag_fall_back(struct comment_tag *tag);

/*
 * The one rule for which server is alive: a killed one cannot remove its tag, so it is the newest
 * in `tag` whose step runs and is not `except`. Turns `tag` into that server's, or returns false.
 */
bool comment_tag_keep_live(struct comment_tag *tag, const struct steps *steps, uint32_t except);

/* `comment` less every old tag, plus `tag` unless that is NULL. The caller frees it. */
char *comment_tag_replace(const char *comment, const struct comment_tag *tag);
