#include "journal.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/text.h"

static char lines[64 << 10];
static size_t used;
static char last_line[1024];
static pid_t reader;

int journal_open(void)
{
	int ends[2];

	if (pipe2(ends, O_NONBLOCK | O_CLOEXEC) < 0)
		return -1;
	dup2(ends[1], STDERR_FILENO);
	close(ends[1]);
	reader = getpid();
	return ends[0];
}

static void forget_older_half(void)
{
	const char *kept = strchr(lines + used / 2, '\n') + 1;

	used = strlen(kept);
	memmove(lines, kept, used + 1);
}

static void add(const char *kind, const char *line)
{
	const time_t now = time(NULL);
	struct tm utc;
	char stamp[32];

	strftime(stamp, sizeof(stamp), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
	text_escape(last_line, sizeof(last_line), line);
	if (sizeof(lines) - used <= sizeof(stamp) + strlen(kind) + sizeof(last_line))
		forget_older_half();
	used += (size_t)snprintf(lines + used, sizeof(lines) - used, "%s %s: %s\n", stamp, kind,
				 last_line);
}

void journal_collect(int fd)
{
	/* As large as the pipe, so that no line is cut in two. */
	char text[(64 << 10) + 1];
	const ssize_t length = read(fd, text, sizeof(text) - 1);

	text[length > 0 ? length : 0] = '\0';
	for (char *rest = text; rest;) {
		const char *line = strsep(&rest, "\r\n");

		if (*line)
			add("info", line);
	}
}

void journal_inform(const char *format, ...)
{
	char line[1536];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	/* The reader would wait for itself if the pipe were full. */
	if (getpid() == reader)
		add("info", line);
	else
		text_print(STDERR_FILENO, "%s", line);
}

void journal_audit(const char *line)
{
	add("audit", line);
}

void journal_write(int out)
{
	fd_write_all(out, lines, used);
}

const char *journal_last_line(void)
{
	return last_line;
}
