/* The task of an attach step: it starts a server, as the plugin does. See common/proto/attach.h. */
#pragma once

#include "verb.h"

/* Returns when the server lets the step end. */
int serve_step(const struct verb_call *call, struct error *err);
