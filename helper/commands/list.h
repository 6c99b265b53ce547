/* devssh list: the caller's live jobs and their endpoints, in three requests at most. */
#pragma once

#include "invocation.h"

enum status list_run(struct invocation *call, struct error *err);
