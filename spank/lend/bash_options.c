#include "bash_options.h"

#include <string.h>

static bool is(const char *word, const char *option)
{
	return strcmp(word, option) == 0;
}

struct bash_options bash_options_parse(char *const *argv, bool on_terminal)
{
	const struct bash_options other = { .reads = READS_OTHER };
	struct bash_options options = other;
	bool is_login = argv[0][0] == '-';
	bool has_command = false;
	bool reads_stdin = false;
	size_t i = 1;

	for (; argv[i] && strncmp(argv[i], "--", 2) == 0 && argv[i][2]; i++) {
		if (is(argv[i], "--login"))
			is_login = true;
		else if ((is(argv[i], "--rcfile") || is(argv[i], "--init-file")) && argv[i + 1])
			options.rc_file = argv[++i];
		else if (!is(argv[i], "--noediting"))
			return other;
	}
	options.long_end = i;
	for (; argv[i] && (argv[i][0] == '-' || argv[i][0] == '+'); i++) {
		if (is(argv[i], "-") || is(argv[i], "--")) {
			i++;
			break;
		}
		if (argv[i][0] == '+' || argv[i][strspn(argv[i], "-cilsemuvx")])
			return other;
		has_command = has_command || strchr(argv[i], 'c');
		reads_stdin = reads_stdin || strchr(argv[i], 's');
		is_login = is_login || strchr(argv[i], 'l');
		options.is_interactive = options.is_interactive || strchr(argv[i], 'i');
	}
	if (!has_command && (!argv[i] || reads_stdin) && on_terminal)
		options.is_interactive = true;
	if (is_login)
		options.reads = READS_PROFILE;
	else if (options.is_interactive)
		options.reads = READS_RC;
	return options;
}
