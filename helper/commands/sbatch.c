#include "sbatch.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/site/site.h"
#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/list.h"
#include "common/util/text.h"
#include "helper/base/program.h"

#define GLANCE_MS 5

int sbatch_start(struct sbatch *sbatch, const char *cluster, const char *name, const char *script,
		 int lock, struct error *err)
{
	AUTO_CLOSE int output = fd_from_bytes("", 0);
	AUTO_CLOSE int errors = fd_from_bytes("", 0);
	AUTO_LIST struct list argv = { 0 };

	list_add_all(&argv, (char *const[]){ "sbatch", "--parsable", NULL });
	if (site_has_plugin())
		list_add(&argv, "--devssh");
	if (cluster)
		list_add(&argv, "--clusters=%s", cluster);
	list_add(&argv, "--job-name=%s", name);
	list_add(&argv, "%s%s", script[0] == '-' ? "./" : "", script);

	const struct child child = { .argv = argv.items,
				     .fds = { -1, output, errors, lock },
				     .fd_count = 4 };
	const pid_t pid = program_start_slurm(&child, err);

	if (pid < 0)
		return -1;
	*sbatch = (struct sbatch){ pid, fd_take(&output), fd_take(&errors) };
	return 0;
}

bool sbatch_has_ended(const struct sbatch *sbatch, int64_t deadline)
{
	for (;; clock_sleep(GLANCE_MS)) {
		siginfo_t info = { 0 };

		if (waitid(P_PID, (id_t)sbatch->pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 ||
		    info.si_pid != 0)
			return true;
		if (clock_now() >= deadline)
			return false;
	}
}

static struct error read_as_line(int fd)
{
	struct error line = { 0 };
	ssize_t length = pread(fd, line.text, sizeof(line.text) - 1, 0);

	while (length > 0 && line.text[length - 1] == '\n')
		line.text[--length] = '\0';
	for (char *newline = line.text; (newline = strchr(newline, '\n'));)
		*newline = ' ';
	return line;
}

/* sbatch prints ID, or ID;CLUSTER if it was sent to a cluster by name. */
static void take_job(struct sbatch_result *result, struct error line)
{
	uint32_t job = 0;
	const char *rest = text_scan_number(line.text, &job);
	const char *cluster = rest ? text_after(rest, ";") : NULL;

	if (cluster ? text_copy(result->cluster, sizeof(result->cluster), cluster) : rest && !*rest)
		result->job = job;
}

struct sbatch_result sbatch_finish(struct sbatch *sbatch)
{
	struct sbatch_result result = { 0 };

	kill(sbatch->pid, SIGKILL);
	result.status = child_wait(sbatch->pid);
	result.said = read_as_line(sbatch->errors);
	take_job(&result, read_as_line(sbatch->output));
	fd_close(&sbatch->output);
	fd_close(&sbatch->errors);
	return result;
}
