/* The script that sets up the user's own computer. */
#pragma once

#include <stdbool.h>

#include "common/util/error.h"
#include "common/util/list.h"
#include "stanza.h"

/*
 * Returns it, for the caller to free; or NULL. `known_host` is stanza_known_host()'s line.
 * `controller` tells the cluster from another of the same name. Each of `jobs` gets a Host line.
 */
char *script_make(const struct stanza *stanza, const struct list *jobs, const char *known_host,
		  const char *controller, bool powershell, struct error *err);
