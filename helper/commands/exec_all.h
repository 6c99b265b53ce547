/* devssh exec --all: one command beside each rank, with each line of output after its rank. */
#pragma once

#include "invocation.h"

enum status exec_all(struct invocation *call, struct error *err);
