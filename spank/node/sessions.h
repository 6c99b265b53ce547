/* The task of the sessions' step: it forks a runner (common/proto/runner.h) for each connection. */
#pragma once

#include "verb.h"

/* Its one word is the path of the server's lifeline. It returns once that has closed. */
int sessions_serve(const struct verb_call *call, struct error *err);
