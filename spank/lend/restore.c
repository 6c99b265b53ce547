#include "restore.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/proto/lend.h"
#include "common/util/fd.h"
#include "common/util/list.h"
#include "common/util/memory.h"
#include "common/util/search.h"
#include "common/util/text.h"

/* These describe the shell, its prompt or its terminal, and not the job. */
static const char *const of_the_shell[] = {
	"_",	    "PWD",     "OLDPWD", "SHLVL",     "SHELL",	   "SHELLOPTS", "BASHOPTS",
	"ENV",	    "ZDOTDIR", "HIST*",	 "PS[0-4]",   "RPS1",	   "PROMPT",	"RPROMPT",
	"PROMPT_*", "TERM",    "LINES",	 "COLORTERM", "COLUMNS",   "DISPLAY",	"XAUTHORITY",
	"SSH_*",    "GPG_TTY", "TMUX*",	 "DEVSSH_*",  "LS_COLORS",
};

static bool is_restored(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(of_the_shell); i++)
		if (fnmatch(of_the_shell[i], name, 0) == 0)
			return false;
	return text_is_word(name, "_") && (*name < '0' || *name > '9');
}

/* fish reads a backslash between quotes as an escape, and sh does not. */
static void print_set(const char *name, const char *value)
{
	printf("devssh_set %s '", name);
	for (; *value; value++)
		if (*value == '\'' || *value == '\\')
			printf("'\\%c'", *value);
		else
			putchar(*value);
	puts("'");
}

/* The inherited directories, then those that were added, and the host's lent programs last. */
static char *merge_paths(const char *inherited, const char *now)
{
	const char *lent = strstr(inherited, ":" LEND_IN_PATH);
	char *path = memory_format(
		"%.*s", (int)(lent ? (size_t)(lent - inherited) : strlen(inherited)), inherited);
	AUTO_FREE char *both = memory_format("%s:%s", lent ? lent : "", now ? now : "");

	search_extend(&path, both, LEND_IN_PATH);
	search_extend(&path, both, NULL);
	return path;
}

static void restore(const char *name, const char *inherited)
{
	const char *now = getenv(name);

	if (!is_restored(name) || (now && strcmp(now, inherited) == 0))
		return;

	AUTO_FREE char *path = strcmp(name, "PATH") == 0 ? merge_paths(inherited, now) : NULL;

	/* Lmod's profile sets one, which our hook must then read. */
	if (now && strcmp(name, "BASH_ENV") == 0 && !getenv(HOOK_OWN "BASH_ENV"))
		print_set(HOOK_OWN "BASH_ENV", now);
	print_set(name, path ? path : inherited);
}

void restore_print(uint32_t shell, bool is_interactive, bool is_login)
{
	AUTO_FREE char *terminal = memory_format("%d", getsid(0));
	const char *restored_on = getenv(HOOK_TERMINAL);

	if (!is_login && restored_on && strcmp(restored_on, terminal) == 0)
		return;

	/* This file keeps the environment with which the shell began. */
	AUTO_FREE char *path = memory_format("/proc/%u/environ", shell);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	AUTO_LIST struct list inherited = { 0 };

	list_read(&inherited, fd);
	for (size_t i = 0; i < inherited.count; i++) {
		char *value = inherited.items[i];
		const char *name = strsep(&value, "=");

		if (value)
			restore(name, value);
	}
	if (is_interactive)
		print_set(HOOK_TERMINAL, terminal);
}
