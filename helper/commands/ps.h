/* devssh ps: the job's processes on all its nodes. */
#pragma once

#include "common/util/error.h"
#include "helper/find/lookup.h"

/* Sets `text`, for the caller to free, to what there is to print, even if some nodes have failed. */
enum status ps_list(char **text, const struct outcome *found, const char *elsewhere, bool as_json,
		    struct error *err);
