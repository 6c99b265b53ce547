/* The command line. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/util/error.h"
#include "helper/commands/list_format.h"
#include "helper/find/specifier.h"

enum action {
	ACTION_PRINT,
	ACTION_NC,
	ACTION_CONNECT,
	ACTION_CHECK,
	ACTION_LOG,
	ACTION_LIST,
	ACTION_SSH_CONFIG,
	ACTION_KNOWN_HOSTS,
	ACTION_READ_KEYS,
	ACTION_JOB_VARIABLES,
	ACTION_FETCH,
	ACTION_PLACES,
	/* Those of the devssh command alone. */
	ACTION_SHELL,
	ACTION_EXEC,
	ACTION_PS,
	ACTION_SETUP,
	ACTION_HELP,
	ACTION_VERSION,
};

struct options {
	enum action action;
	struct specifier job; /* its text is empty if none was given */
	const char *value;    /* of the action: LOGIN, or a file of keys; may be NULL */
	const char *script;   /* to submit; points into the arguments, or is NULL */
	const char *suffix;   /* points into the arguments; empty if none */
	const char *cluster;  /* points into the arguments; NULL for this one */
	const char *name;     /* that the laptop is to give the cluster; NULL for its own */
	char *const *command; /* to exec */
	bool on_all_ranks;
	bool takes_cluster_name; /* after JOB, as people paste it from a message */
	bool pass_fd;
	bool powershell;
	bool wait;
	uint32_t wait_seconds; /* 0 for no limit */
	enum list_format format;
};

extern const char options_help[];

/* May reorder `argv`. Returns 0, or -1 with `err` filled in and `options` untouched. */
int options_parse(struct options *options, int argc, char **argv, struct error *err);

/* The same for a command of devssh, which has chosen the action. `argv[0]` is that command. */
int options_parse_for(enum action chosen, struct options *options, int argc, char **argv,
		      struct error *err);
