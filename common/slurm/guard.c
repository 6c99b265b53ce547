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

struct complaint {
	char text[300];
};

static char prefix[32];
static struct error silence;
static unsigned int limit;
static int real_stderr = -1; /* open during a call */
static int held_words = -1;  /* likewise */
static struct complaint last_complaint;

/*
 * libslurm's first line names the cause, and the later ones follow from it. The exception is a hint
 * at tuning munged, which comes first even when munged is down.
 */
static struct complaint first_complaint(void)
{
	struct complaint complaint = { "" };
	char words[2048] = "";
	char *rest = words;

	if (pread(held_words, words, sizeof(words) - 1, 0) <= 0)
		return complaint;

	const char *line = strsep(&rest, "\n");

	if (rest && strstr(line, "--num-threads"))
		line = strsep(&rest, "\n");

	const char *bare = text_after(line, prefix);

	snprintf(complaint.text, sizeof(complaint.text), "%.299s", bare ? bare : line);
	return complaint;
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
	text_print(real_stderr,
		   "%sSlurm cannot be used here (%s); run this on a host where squeue works",
		   prefix, first_complaint().text);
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
	last_complaint = first_complaint();
	fd_close(&held_words);
	errno = saved;
}

int guard_explain(struct error *err)
{
	const struct complaint complaint = last_complaint;

	error_set(err, "cannot ask the Slurm controller: %s%s%s%s", err->text,
		  *complaint.text ? " (" : "", complaint.text, *complaint.text ? ")" : "");
	return error_add_remedy(err, "try again once squeue works here");
}
