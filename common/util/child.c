#include "child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fd.h"

#define OUTPUT_MAX ((size_t)1 << 20)
#define CANNOT_RUN 126 /* and higher: a status of the loader or a signal, not the program's own */

static int spawn(pid_t *pid, const struct child *child, const int *fds)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;
	int failure = 0;

	posix_spawn_file_actions_init(&actions);
	for (int fd = 0; fd < child->fd_count && !failure; fd++)
		failure = fds[fd] < 0 ? posix_spawn_file_actions_addopen(&actions, fd, "/dev/null",
									 O_RDWR, 0) :
					posix_spawn_file_actions_adddup2(&actions, fds[fd], fd);
	posix_spawnattr_init(&attributes);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, child->blocked ? child->blocked : &signals);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	posix_spawnattr_setflags(&attributes,
				 (short)(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
					 (child->own_session ? POSIX_SPAWN_SETSID : 0)));
	if (!failure)
		failure = posix_spawnp(pid, child->program ? child->program : child->argv[0],
				       &actions, &attributes, child->argv,
				       child->environment ? child->environment : environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return failure;
}

pid_t child_start(const struct child *child, struct error *err)
{
	int copies[CHILD_FDS_MAX];
	int failure = 0;
	pid_t pid = -1;

	/* Out of the way first, or placing one descriptor could overwrite the next. */
	for (int i = 0; i < child->fd_count; i++) {
		copies[i] = child->fds[i] < 0 ?
				    -1 :
				    fcntl(child->fds[i], F_DUPFD_CLOEXEC, CHILD_FDS_MAX);
		if (child->fds[i] >= 0 && copies[i] < 0)
			failure = errno;
	}
	if (!failure)
		failure = spawn(&pid, child, copies);
	for (int i = 0; i < child->fd_count; i++)
		fd_close(&copies[i]);
	if (failure)
		return error_set(err, "cannot run %s: %s", child->argv[0], strerror(failure));
	return pid;
}

int child_exit_status(int wait_status)
{
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

int child_wait(pid_t pid)
{
	int status;

	while (waitpid(pid, &status, 0) < 0)
		if (errno != EINTR)
			return -1;
	return child_exit_status(status);
}

static const char *last_line(char *text)
{
	size_t length = strlen(text);

	while (length > 0 && (text[length - 1] == '\n' || text[length - 1] == '\r'))
		text[--length] = '\0';

	const char *newline = strrchr(text, '\n');

	return newline ? newline + 1 : text;
}

char *child_output(char *const *argv, char *const *environment, struct error *err)
{
	AUTO_CLOSE int output = fd_from_bytes("", 0);
	AUTO_CLOSE int errors = fd_from_bytes("", 0);
	const struct child child = { .argv = argv,
				     .environment = environment,
				     .fds = { -1, output, errors },
				     .fd_count = 3 };
	const pid_t pid = child_start(&child, err);

	if (pid < 0)
		return NULL;

	const int status = child_wait(pid);
	char *text = fd_read_all(status == 0 ? output : errors, OUTPUT_MAX, NULL);

	if (status == 0 && text)
		return text;
	if (text && *text)
		error_set_code(err,
			       status > 0 && status < CANNOT_RUN ? ERROR_CHILD_COMPLAINED :
								   ERROR_GENERAL,
			       "%s", last_line(text));
	else
		error_set(err, "%s ended with status %d", argv[0], status);
	free(text);
	return NULL;
}
