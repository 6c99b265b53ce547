/* Finding the node and step of the rank that a name asks for. It costs a step. */
#pragma once

#include <stdio.h>

#include "helper/find/lookup.h"

/* Makes `found` the outcome for that node, or a failure. */
void rank_locate(struct outcome *found);

/* Writes the names of all that job's places, a line each after `name`. */
int rank_list_places(FILE *out, const struct outcome *found, const char *name, struct error *err);
