/* Reading the stack of each rank of this node, and those of its children. */
#pragma once

#include "verb.h"

/* common/proto/node.h describes its words, and what this reports. */
int stacks_of_ranks(const struct verb_call *call, struct error *err);
