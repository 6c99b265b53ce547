#include "progress.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "status.h"

#define ERASE_REST "\033[K"
#define WIPE "\r" ERASE_REST
#define USUAL_WIDTH 80

static volatile sig_atomic_t drawn;

static void wipe(void)
{
	if (drawn && write(STDERR_FILENO, WIPE, sizeof(WIPE) - 1) > 0)
		drawn = false;
}

static void wipe_and_end(int signal_number)
{
	wipe();
	signal(signal_number, SIG_DFL);
	raise(signal_number);
}

void progress_begin(struct progress *progress)
{
	static const int endings[] = { SIGINT, SIGTERM };
	const char *terminal = getenv("TERM");

	*progress = (struct progress){ .live = isatty(STDERR_FILENO) && terminal &&
					       strcmp(terminal, "dumb") != 0 };
	for (size_t i = 0; progress->live && i < COUNT_OF(endings); i++)
		if (signal(endings[i], wipe_and_end) == SIG_IGN)
			signal(endings[i], SIG_IGN);
}

/* A line that wraps cannot be redrawn. To be safe, any character but ASCII counts as two columns. */
static void cut_to_width(char *line)
{
	struct winsize size = { 0 };
	uint32_t character;

	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	for (int room = (size.ws_col ? size.ws_col : USUAL_WIDTH) - 1; *line;) {
		const size_t length = text_decode(line, &character);

		room -= length == 1 ? 1 : 2;
		if (room < 0 || length == 0)
			*line = '\0';
		else
			line += length;
	}
}

static void draw(const char *text, int64_t seconds)
{
	AUTO_FREE char *raw = memory_format(PROGRAM ": [%d:%02d] %s", (int)(seconds / 60),
					    (int)(seconds % 60), text);
	char line[1024];

	text_escape(line, sizeof(line), raw);
	cut_to_width(line);

	AUTO_FREE char *update = memory_format("\r%s" ERASE_REST, line);

	drawn = true;
	fd_write_all(STDERR_FILENO, update, strlen(update));
}

void progress_show(struct progress *progress, const char *text, int64_t seconds_waited)
{
	if (progress->live)
		draw(text, seconds_waited);
	else if (strcmp(text, progress->shown.text) != 0)
		text_print(STDERR_FILENO, PROGRAM ": waiting: %s", text);
	error_set(&progress->shown, "%s", text);
}

void progress_clear(struct progress *progress)
{
	if (progress->live)
		wipe();
}
