#include "guard.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/text.h"
#include "complaint.h"

static char prefix[32];
static struct error silence;
static unsigned int limit;
static int real_stderr = -1; /* open only during a call to libslurm */
static int held_words = -1;  /* a file in memory: stderr during that call */
static struct error last_complaint;

/* libslurm begins its lines with the program's name, as we do. */
static const char *bare_complaint(void)
{
	const char *bare = text_after(last_complaint.text, prefix);

	return bare ? bare : last_complaint.text;
}

static void give_up(int signal_number)
{
	const ssize_t written = write(real_stderr, silence.text, strlen(silence.text));

	(void)signal_number;
	(void)written;
	_exit(EXIT_FAILURE);
}

static void explain_exit(void)
{
	if (real_stderr < 0)
		return;
	last_complaint = complaint_read(held_words);
	text_print(real_stderr,
		   "%sSlurm cannot be used here (%.299s); run this on a host where squeue works",
		   prefix, bare_complaint());
	_exit(EXIT_FAILURE);
}

void guard_arm(const char *program, unsigned int seconds)
{
	sigset_t alarm_only;

	limit = seconds;
	snprintf(prefix, sizeof(prefix), "%s: ", program);
	error_set(
		&silence,
		"%sthe Slurm controller has not answered in %u s; see scontrol ping, and try again once it is up\n",
		prefix, seconds);
	atexit(explain_exit);
	signal(SIGALRM, give_up);
	sigemptyset(&alarm_only);
	sigaddset(&alarm_only, SIGALRM);
	sigprocmask(SIG_UNBLOCK, &alarm_only, NULL);
}

bool guard_begin(void)
{
	if (limit == 0)
		return false;
	held_words = fd_from_bytes("", 0);
	real_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (real_stderr >= 0)
		dup2(held_words, STDERR_FILENO);
	alarm(limit);
	return true;
}

void guard_end(const bool *armed)
{
	const int saved = errno;

	if (!*armed)
		return;
	alarm(0);
	dup2(real_stderr, STDERR_FILENO);
	fd_close(&real_stderr);
	last_complaint = complaint_read(held_words);
	fd_close(&held_words);
	errno = saved;
}

int guard_explain(struct error *err)
{
	const char *complaint = bare_complaint();

	error_set(err, "cannot ask the Slurm controller: %s%s%.299s%s", err->text,
		  *complaint ? " (" : "", complaint, *complaint ? ")" : "");
	return error_add_remedy(err, "try again once squeue works here");
}
