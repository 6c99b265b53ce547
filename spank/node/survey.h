/* Telling the login node what runs here. */
#pragma once

#include "verb.h"

int survey_processes(const struct verb_call *call, struct error *err);

/* Those that run, and those that have failed and are held. */
int survey_ranks(const struct verb_call *call, struct error *err);
