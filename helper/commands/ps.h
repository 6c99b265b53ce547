/* devssh ps: the job's processes on all its nodes. */
#pragma once

#include "invocation.h"

/* It prints what there is, even if some nodes have failed. */
enum status ps_run(struct invocation *call, struct error *err);
