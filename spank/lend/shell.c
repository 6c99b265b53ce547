/*
 * devssh-shell. Under a shell's name it is a session's $SHELL: it becomes the real shell, with the
 * options that make that read its hook. Under its own name it serves the hooks: `devssh-shell PID
 * FLAGS`, with i among the flags of an interactive shell, and l among those of a login shell.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "bash_options.h"
#include "common/proto/lend.h"
#include "common/util/list.h"
#include "common/util/memory.h"
#include "common/util/search.h"
#include "common/util/text.h"
#include "restore.h"

/* Returns how many of `argv` it has put in `arguments`, before what it has added. */
static size_t hook_bash(struct list *arguments, char *const *argv, const char *hooks)
{
	const struct bash_options options =
		bash_options_parse(argv, isatty(STDIN_FILENO) && isatty(STDERR_FILENO));
	AUTO_FREE char *hook = memory_format("%s" HOOK_BASH, hooks);
	const char *bash_env = getenv("BASH_ENV");
	const char *file = options.reads == READS_RC ? options.rc_file : getenv("ENV");

	if (options.reads == READS_OTHER || getenv("POSIXLY_CORRECT") ||
	    (!options.is_interactive && (!bash_env || strcmp(bash_env, hook) != 0)))
		return 1;
	for (size_t i = 1; i < options.long_end; i++)
		list_add(arguments, "%s", argv[i]);
	setenv(HOOK_STARTUP, options.reads == READS_RC ? "rc" : "profile", 1);
	setenv(HOOK_FILE, file ? file : "", 1);
	if (options.reads == READS_RC) {
		list_add_all(arguments, (char *const[]){ "--rcfile", hook, NULL });
	} else if (options.is_interactive) {
		list_add(arguments, "--posix");
		setenv("ENV", hook, 1);
	} else {
		list_add(arguments, "--noprofile");
	}
	return options.long_end;
}

static char *find_real(const char *name)
{
	const char *own = getenv(HOOK_OWN "SHELL");

	if (own && strcmp(basename(own), name) == 0 && access(own, X_OK) == 0)
		return memory_format("%s", own);
	return search_program(LEND_HOST_PATH, name);
}

static int become_shell(const char *path, char *const *argv)
{
	const char *name = basename(path);
	AUTO_FREE char *hooks = memory_format("%.*s", (int)(name - path) - (name > path), path);
	AUTO_FREE char *real = find_real(name);
	AUTO_LIST struct list arguments = { 0 };
	size_t taken = 1;

	if (real) {
		list_add(&arguments, "%s", strchr(argv[0], '/') ? real : argv[0]);
		if (strcmp(name, "bash") == 0)
			taken = hook_bash(&arguments, argv, hooks);
		else if (getenv(HOOK_DIRECTORY))
			list_add(&arguments, "--init-command=source $" HOOK_DIRECTORY HOOK_FISH);
		list_add_all(&arguments, argv + taken);
		execv(real, arguments.items);
	}
	text_print(STDERR_FILENO, "devssh: cannot run %s: %s; set SHELL to a shell that is here",
		   name, strerror(real ? errno : ENOENT));
	return LEND_CANNOT_RUN;
}

int main(int argc, char **argv)
{
	/* argv[0] is "-bash" for a login shell. This is the path that was run. */
	const char *path =
		(const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
	uint32_t shell;

	if (argc > 0 && path && strcmp(basename(path), basename(HOOK_PROGRAM)) != 0)
		return become_shell(path, argv);
	if (argc != 3 || !text_to_number(argv[1], &shell)) {
		text_print(STDERR_FILENO, "devssh-shell is run by the shells of a devssh session");
		return EXIT_FAILURE;
	}
	restore_print(shell, strchr(argv[2], 'i'), strchr(argv[2], 'l'));
	return EXIT_SUCCESS;
}
