/* Writing the lines of common/proto/node.h. */
#pragma once

#include "common/proto/node.h"
#include "spank/job/ranks/ranks.h"
#include "verb.h"

/*
 * Comes before all else. It lists the node's processes, and sends the first line and the ranks, by
 * which the login node tells which ranks are missing.
 */
struct ranks report_begin(const struct verb_call *call);

/* `length` is NODE_TEXT_MAX at most, and the bytes hold no newline. */
void report_bytes(enum node_line kind, uint32_t rank, const char *bytes, size_t length);

/* Escapes the text, and cuts it to fit. */
void report_text(enum node_line kind, uint32_t rank, const char *format, ...) PRINTF_LIKE(3, 4);

/* The last line. It then waits for the end of stdin, for SIGTERM, or until `deadline`. */
void report_done(int64_t deadline);

/* Names each task that would be missed in silence. */
void report_unknown_tasks(const struct ranks *ranks);
