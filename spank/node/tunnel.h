/* The far end of a tunnel. See common/proto/tunnel.h. */
#pragma once

#include "verb.h"

int tunnel_serve(const struct verb_call *call, struct error *err);
