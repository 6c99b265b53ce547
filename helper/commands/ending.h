/* Saying on stderr why a job has closed a connection. Its own last words may have been lost. */
#pragma once

#include "invocation.h"

/* By what the controller says. False, with nothing said, if the job still runs. */
bool ending_tell_of_job(const struct invocation *call);

/* By what the server says. False, with nothing said, unless it refused the session. */
bool ending_tell_of_refusal(const struct route *route);

/* By the first of those two that has a reason, or else in general. */
void ending_tell(const struct invocation *call, const struct route *route, int64_t began);
