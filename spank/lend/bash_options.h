/* Which start-up files bash would read, by its arguments. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct bash_options {
	enum { READS_OTHER, READS_RC, READS_PROFILE } reads;
	bool is_interactive;
	const char *rc_file; /* NULL for ~/.bashrc */
	size_t long_end;     /* the index after its long options, which must come first */
};

/* READS_OTHER is also the answer for an option that is rare or wrong. */
struct bash_options bash_options_parse(char *const *argv, bool on_terminal);
