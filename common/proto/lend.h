/*
 * The channel by which a session runs one of the host's programs. devssh-lend, started under that
 * program's name, sends a request, then each signal that it gets; the server answers with the exit
 * status. Signals and the status are packets of one int.
 */
#pragma once

/* The variable that names the socket, which is in the container's network namespace. */
#define LEND_SOCKET "DEVSSH_LEND"

/* What sessions may borrow: a directory of links to devssh-lend for each kind. */
#define LEND_DIRECTORY PKGLIBEXECDIR "/lend"
#define LEND_COPY "/copy"
#define LEND_SLURM "/slurm"
#define LEND_TMUX "/tmux"

/* How those directories begin in the PATH of a container; see spank/session/library/tools.h. */
#define LEND_IN_PATH "/proc/"

/* Where the host has those that run inside the container. */
#define LEND_HOST_PATH "/usr/bin:/bin:/usr/local/bin"

/* The shells' hooks, in that directory, and their files. See spank/session/library/shell_hooks.h. */
#define LEND_HOOKS "/shell"
#define HOOK_PROGRAM "/devssh-shell"
#define HOOK_BASH "/env.bash"
#define HOOK_FISH "/env.fish"
#define HOOK_SH "/env.sh"

/* The variables that they read. */
#define HOOK_DIRECTORY "DEVSSH_HOOKS"
#define HOOK_OWN "DEVSSH_"		/* before a name: the value that a hook has displaced */
#define HOOK_TERMINAL "DEVSSH_TERMINAL" /* the process session whose shell has been restored */
#define HOOK_STARTUP "DEVSSH_STARTUP"	/* for one bash: which files its hook must read */
#define HOOK_FILE "DEVSSH_FILE"		/* for one bash: its --rcfile, or its ENV */

enum lend_fd {
	LEND_STDIN,
	LEND_STDOUT,
	LEND_STDERR,
	LEND_ARGUMENTS, /* a list; the first is the program's bare name */
	LEND_ENVIRONMENT,
	LEND_FD_COUNT,
};

#define LEND_CANNOT_RUN 127
