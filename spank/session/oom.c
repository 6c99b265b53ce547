#include "oom.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"

#define SCORE_PATH "/proc/%d/oom_score_adj"
#define SCORE_MAX_BYTES 16

/* A process may lower its score again, as far as where it began. */
static char first_score[SCORE_MAX_BYTES] = "0";

uint32_t oom_kills(int events)
{
	static const char label[] = "\noom_kill ";
	AUTO_FREE char *text = fd_read_all(events, 4096, NULL);
	const char *line = text ? strstr(text, label) : NULL;
	uint32_t count = 0;

	if (line)
		text_scan_number(line + strlen(label), &count);
	return count;
}

static void set_score(pid_t pid, const char *score)
{
	AUTO_FREE char *path = memory_format(SCORE_PATH, pid);
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);

	fd_write_all(fd, score, strlen(score));
}

void oom_go_first(void)
{
	AUTO_FREE char *path = memory_format(SCORE_PATH, getpid());
	AUTO_FREE char *score = fd_read_path(AT_FDCWD, path, SCORE_MAX_BYTES, NULL);

	if (score)
		text_copy(first_score, sizeof(first_score), score);
	set_score(getpid(), "1000");
}

void oom_stand_back(pid_t pid)
{
	set_score(pid, first_score);
}
