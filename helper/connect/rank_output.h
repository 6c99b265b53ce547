/* The output and status of each rank's command, put together from the nodes' lines. */
#pragma once

#include <stddef.h>

#include "common/proto/node.h"

/* One line of a node's. */
struct node_report {
	const char *node;
	enum node_line kind;
	uint32_t rank;
	const char *text; /* ends with a NUL, and may hold more */
	size_t length;
};

enum { RANK_STDOUT, RANK_STDERR, RANK_STREAMS };

struct rank_output {
	char *node;
	uint32_t number; /* of the command, on that node */
	uint32_t rank;
	struct rank_stream {
		char *bytes;   /* with a NUL after them; NULL until some have come */
		size_t length; /* the reader may set it to 0, to drop what it has used */
	} streams[RANK_STREAMS];
	uint32_t received; /* bytes, modulo 2^32 */
	uint32_t status;
	bool is_complete; /* it has ended, and all that it wrote has come */
};

/* Starts out as { 0 }. */
struct rank_outputs {
	struct rank_output *items;
	size_t count;
};

/* Returns the command that the report was about, or NULL. */
struct rank_output *rank_output_take(struct rank_outputs *outputs,
				     const struct node_report *report);

void rank_output_free(struct rank_outputs *outputs);
