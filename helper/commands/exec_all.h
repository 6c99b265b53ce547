/* devssh exec --all: one command beside each rank, with each line of output after its rank. */
#pragma once

#include "invocation.h"

/* The job has been found. */
enum status exec_all(const struct invocation *call, struct error *err);
