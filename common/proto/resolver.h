/* Work that Slurm's clients leave to devssh-resolve, so that they load none of its code. */
#pragma once

#include "common/util/error.h"

/* The option that makes devssh-resolve check a --devssh-keys file. */
#define READ_KEYS_OPTION "read-keys"

/*
 * Runs devssh-resolve with --OPTION=VALUE, in `environment` or, if that is NULL, in ours. Returns
 * its output, for the caller to free, or NULL.
 */
char *resolver_ask(const char *option, const char *value, char *const *environment,
		   struct error *err);
