/* Writing the lines of common/proto/node.h. */
#pragma once

#include "common/proto/node.h"
#include "common/util/error.h"
#include "spank/job/process/job_context.h"
#include "spank/job/ranks/ranks.h"

/* `length` is NODE_TEXT_MAX at most, and the bytes hold no newline. */
void report_bytes(const struct job_context *job, enum node_line kind, uint32_t rank,
		  const char *bytes, size_t length);

/* Escapes the text, and cuts it to fit. */
void report_text(const struct job_context *job, enum node_line kind, uint32_t rank,
		 const char *format, ...) PRINTF_LIKE(4, 5);

/* The first line. */
void report_begun(const struct job_context *job);

/* The last line. It then waits for the end of stdin, for SIGTERM, or until `deadline`. */
void report_done(const struct job_context *job, int64_t deadline);

/* Every verb sends these lines, by which the login node tells which ranks are missing. */
void report_ranks(const struct job_context *job, const struct ranks *ranks);

/* Names each task that would be missed in silence. */
void report_unknown_tasks(const struct job_context *job, const struct ranks *ranks);
