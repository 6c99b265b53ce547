/* The check that leaves nothing out: a login to the job, with the system's ssh and --connect. */
#pragma once

#include "check.h"
#include "helper/find/lookup.h"

void check_login(struct check *check, const struct outcome *found);
