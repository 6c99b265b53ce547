/* devssh log: what a job's server remembers. */
#pragma once

#include "invocation.h"

enum status log_run(struct invocation *call, struct error *err);
