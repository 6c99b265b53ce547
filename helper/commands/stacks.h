/* devssh stacks: each distinct stack of the job's ranks once, the rarest first. */
#pragma once

#include "invocation.h"

/* It prints what there is, and then fails if any rank could not be read. */
enum status stacks_run(struct invocation *call, struct error *err);
