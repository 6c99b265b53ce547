/* Saying on stderr why a job has closed a connection. Its own last words may have been lost. */
#pragma once

#include "invocation.h"

/* By what the controller says. False, with nothing said, if the job still runs. */
bool ending_tell_of_job(const struct invocation *call);

/* The same; or else by what the server says, if it refused the session; or else in general. */
void ending_tell(const struct invocation *call, const struct route *route, int64_t began);
