/* Finding the node and step of the rank that a name asks for. It costs a step. */
#pragma once

#include "helper/find/lookup.h"

/* Makes `found` the outcome for that node, or a failure. */
void rank_locate(struct outcome *found, const char *elsewhere);
