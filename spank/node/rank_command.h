/* The verb `exec`: the user's command, beside each rank, where a session of that rank would run it.
 */
#pragma once

#include "verb.h"

int rank_command_on_all(const struct verb_call *call, struct error *err);
