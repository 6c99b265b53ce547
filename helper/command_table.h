/* The commands of devssh. Most are also a flag of devssh-resolve. */
#pragma once

#include "helper/commands/invocation.h"

struct command {
	const char *name;  /* as in devssh NAME; or NULL */
	const char *flag;  /* as in devssh-resolve --FLAG; empty for its default; or NULL */
	const char *usage; /* its lines of devssh --help */
	enum status (*run)(struct invocation *call, struct error *err);
	enum operands {
		TAKES_NOTHING,
		TAKES_JOB,
		TAKES_JOB_OR_NOTHING,
		TAKES_JOB_AND_COMMAND, /* with -- between them */
		TAKES_LOGIN,
		TAKES_LOGIN_IN_FLAG, /* --FLAG[=LOGIN] */
	} operands;
	enum option_id options[OPTION_COUNT]; /* besides -M, --help and --version */
	enum job_use use;
	bool is_internal; /* devssh's own programs run it, as --FLAG=VALUE; it opens no cluster */
};

/* The last has no function. */
extern const struct command commands[];
