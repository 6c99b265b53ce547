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

/* Where the host has those that run inside the container. */
#define LEND_HOST_PATH "/usr/bin:/bin:/usr/local/bin"

/* A script in that directory, and the variables that it reads. */
#define LEND_BASH_ENV "/bash-env"
#define LEND_JOB_PATH "DEVSSH_PATH"
#define LEND_JOB_BASH_ENV "DEVSSH_BASH_ENV"

/* Functions of bash's that do the same for the shells that do not read it. */
#define LEND_SHOPT_FUNCTION "BASH_FUNC_shopt%%"
#define LEND_SH_FUNCTION "BASH_FUNC_sh%%"

enum lend_fd {
	LEND_STDIN,
	LEND_STDOUT,
	LEND_STDERR,
	LEND_ARGUMENTS, /* a list; the first is the program's bare name */
	LEND_ENVIRONMENT,
	LEND_FD_COUNT,
};

#define LEND_CANNOT_RUN 127
