/* One node's answer to a server that counts the job's idle time. */
#pragma once

#include "verb.h"

int idle_answer(const struct verb_call *call, struct error *err);
