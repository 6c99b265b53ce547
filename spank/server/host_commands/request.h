/* One request on the channel of spank/ipc/lend.h. */
#pragma once

#include <sys/types.h>

#include "common/util/list.h"
#include "spank/ipc/lend.h"

struct loan {
	enum loan_kind { LOAN_NONE, LOAN_COPY, LOAN_SLURM } kind;
	pid_t caller;
	int fds[LEND_FD_COUNT];
	struct list argv; /* has the program's name, at least */
	struct list environment;
};

/* Each list may be LIST_BYTES_MAX long. Call loan_close() whatever this returns. */
int loan_receive(struct loan *loan, int channel, pid_t caller, struct error *err);
void loan_close(struct loan *loan);
