/* devssh check: the site, and then one job: its port, its container, and a login. */
#pragma once

#include "invocation.h"

enum status check_job_run(struct invocation *call, struct error *err);
