#include "journal.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/text.h"

static char lines[64 << 10];
static size_t used;
static char last_line[1024];

int journal_open(void)
{
	int ends[2];

	if (pipe2(ends, O_NONBLOCK | O_CLOEXEC) < 0)
		return -1;
	dup2(ends[1], STDERR_FILENO);
	close(ends[1]);
	return ends[0];
}

static void forget_older_half(void)
{
	const char *kept = strchr(lines + used / 2, '\n') + 1;

	used = strlen(kept);
	memmove(lines, kept, used + 1);
}

void journal_add(const char *kind, const char *line)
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
			journal_add("info", line);
	}
}

void journal_write(int out)
{
	fd_write_all(out, lines, used);
}

const char *journal_last_line(void)
{
	return last_line;
}
