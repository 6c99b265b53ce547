/* devssh exec --all: one command beside each rank, with each line of output after its rank. */
#pragma once

#include "common/util/error.h"
#include "helper/find/lookup.h"

enum status exec_all(const struct outcome *found, const char *elsewhere, char *const *command,
		     struct error *err);
