/* The site's settings: the words after the plugin's path in plugstack.conf. */
#pragma once

#include <stdbool.h>

#include "common/util/error.h"
#include "common/util/tcp.h"

/* The longest word that is looked at. */
#define SETTING_MAX 4096

struct settings {
	struct port_range ports;
	bool keyless;
	bool require_munge;
	bool attach;
	bool slurm_commands;
	bool ptrace;
	const char *sshd;
	const char *sshd_config; /* NULL for none */
	bool guest_keys;
	const char *partitions; /* names, with commas between; NULL for all */
};

/*
 * Parses NAME=VALUE words, which the result points into. Returns 0, or -1 with `err` filled in and
 * `settings` untouched.
 */
int settings_parse(struct settings *settings, int count, char *const *words, struct error *err);

bool settings_serve_partition(const struct settings *settings, const char *partition);
