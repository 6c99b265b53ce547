/* Gathering the caller's live jobs and their endpoints, in three requests at most. */
#pragma once

#include "common/util/error.h"
#include "list_format.h"

/* Returns the text to print, for the caller to free; or NULL. */
char *list_own_jobs(enum list_format format, struct error *err);
