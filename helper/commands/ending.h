/* Saying on stderr why a job has closed a connection. Its own last words may not have come through.
 */
#pragma once

#include "helper/connect/daemon.h"
#include "helper/connect/route.h"
#include "helper/find/lookup.h"

/* By what the controller says. False, with nothing said, if the job still runs. */
bool ending_tell_of_job(const struct outcome *found);

/* The same; or else by what the server says, if it refused the session; or else in general. */
void ending_tell(const struct route *route, const struct outcome *found,
		 const struct attachment *attachment, int64_t began);
