/* Finding the node and step of the rank that a name asks for. It costs a step. */
#pragma once

#include "helper/find/lookup.h"

/* Makes `found` the outcome for that node, or a failure. */
void rank_locate(struct outcome *found, const char *elsewhere);

/* The names of all that job's places, a line each after `name`, for the caller to free; or NULL. */
char *rank_list_places(const struct outcome *found, const char *name, const char *elsewhere,
		       struct error *err);
