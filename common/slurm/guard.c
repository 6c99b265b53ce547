#include "common/slurm/guard.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util/child.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "helper/base/status.h"

/* Short enough for the message to reach an IDE, which gives up after 15 s. */
#define LIMIT_S 8
#define QUOTED(number) #number
#define AS_TEXT(number) QUOTED(number)

struct complaint {
	char text[300];
};

static volatile sig_atomic_t real_stderr = STDERR_FILENO;
static int held_words = -1;
static bool inside;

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

	const char *bare = text_after(line, PROGRAM ": ");

	snprintf(complaint.text, sizeof(complaint.text), "%.299s", bare ? bare : line);
	return complaint;
}

static void give_up(int signal_number)
{
	static const char message[] = PROGRAM ": the Slurm controller has not answered in " AS_TEXT(
		LIMIT_S) " s; see scontrol ping, and try again once it is up\n";
	const ssize_t written = write(real_stderr, message, sizeof(message) - 1);

	(void)signal_number;
	(void)written;
	_exit(STATUS_FAILED);
}

static void explain_exit(void)
{
	if (!inside)
		return;
	text_print(real_stderr,
		   PROGRAM
		   ": Slurm cannot be used here (%s); run this on a host where squeue works",
		   first_complaint().text);
	_exit(STATUS_FAILED);
}

static void set_up_once(void)
{
	static bool done;
	sigset_t alarm_only;

	if (done)
		return;
	done = true;
	atexit(explain_exit);
	signal(SIGALRM, give_up);
	sigemptyset(&alarm_only);
	sigaddset(&alarm_only, SIGALRM);
	sigprocmask(SIG_UNBLOCK, &alarm_only, NULL);

	const int copy = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	if (copy >= 0)
		real_stderr = copy;
}

void guard_begin(void)
{
	set_up_once();
	held_words = fd_from_bytes("", 0);
	if (held_words >= 0 && real_stderr != STDERR_FILENO)
		dup2(held_words, STDERR_FILENO);
	inside = true;
	alarm(LIMIT_S);
}

void guard_end(void)
{
	alarm(0);
	inside = false;
	dup2(real_stderr, STDERR_FILENO);
	fd_close(&held_words);
}

int guard_explain(struct error *err)
{
	const struct complaint complaint = first_complaint();

	return error_set(
		err, "cannot ask the Slurm controller: %s%s%s%s; try again once squeue works here",
		err->text, *complaint.text ? " (" : "", complaint.text, *complaint.text ? ")" : "");
}

static _Noreturn void work_apart(void (*work)(void *data), void *data, size_t size, int result)
{
	/* The parent does the talking. */
	real_stderr = open("/dev/null", O_WRONLY | O_CLOEXEC);
	guard_begin();
	work(data);
	_exit(fd_write_all(result, data, size) == 0 ? STATUS_OK : STATUS_FAILED);
}

bool guard_apart(void (*work)(void *data), void *data, size_t size, int64_t deadline)
{
	AUTO_CLOSE int result = fd_from_bytes("", 0);
	int channel[2];
	size_t length = 0;

	set_up_once();
	if (result < 0 || pipe2(channel, O_CLOEXEC) < 0)
		return false;

	const pid_t pid = fork();

	if (pid == 0)
		work_apart(work, data, size, result);
	close(channel[1]);
	if (pid > 0) {
		if (fd_wait(channel[0], POLLIN, deadline) < 0)
			kill(pid, SIGKILL);
		child_wait(pid);
	}
	close(channel[0]);

	AUTO_FREE char *bytes = fd_read_all(result, size, &length);

	if (!bytes || length != size)
		return false;
	memcpy(data, bytes, size);
	return true;
}
