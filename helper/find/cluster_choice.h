/* Which one cluster a command means. It asks nobody. */
#pragma once

#include <stdbool.h>

struct cluster_hints {
	const char *own;    /* this host's cluster */
	const char *option; /* -M; this and the rest may be NULL */
	const char *suffix;
	/* What Slurm's own command would go by: names with commas between them, or "all". */
	const char *variable, *directive;
};

struct cluster_choice {
	char name[256];
	bool is_own;
	bool among_several; /* a list decided, and names others too */
};

/*
 * The option decides; else the variable, unless the suffix names this cluster; else the directive.
 * A list means this cluster if that is in it, and else its first.
 */
struct cluster_choice cluster_choice_make(const struct cluster_hints *hints);
