/* devssh log: what a job's server remembers. */
#pragma once

#include "invocation.h"

enum status log_run(struct invocation *call, struct error *err);

/* Returns escaped lines for the caller to free, or NULL with `err` filled in. */
char *log_read(int fd, struct error *err);
