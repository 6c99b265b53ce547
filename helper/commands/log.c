#include "log.h"

#include <errno.h>
#include <string.h>

#include "common/stream/line.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "helper/connect/route.h"

#define LINE_BYTES_MAX 2048
#define LOG_MAX ((size_t)1 << 20) /* far more than a server keeps */

/* It reads the whole log before any is printed, so that a pager cannot use up the time. */
static char *read_log(int fd, struct error *err)
{
	const int64_t deadline = clock_now() + SERVER_ANSWER_MS;
	AUTO_FREE char *log = memory_format("%s", "");
	char line[LINE_BYTES_MAX];
	char shown[LINE_BYTES_MAX * sizeof("\\xff")];

	while (line_read(fd, line, sizeof(line), deadline) == 0) {
		text_escape(shown, sizeof(shown), line);
		memory_append(&log, "%s\n", shown);
		if (strlen(log) > LOG_MAX) {
			errno = EFBIG;
			break;
		}
	}
	if (errno == ECONNRESET)
		return memory_format("%s", log);
	error_set(
		err,
		"the server did not finish sending its log (%s); check that the job still runs, and try again",
		strerror(errno));
	return NULL;
}

enum status log_run(struct invocation *call, struct error *err)
{
	const struct purpose purpose = { .question = QUESTION_LOG };

	if (!invocation_find_job(call, err))
		return call->found.status;

	AUTO_CLOSE int fd = route_open_existing(&call->found, purpose, &call->cluster,
						invocation_elsewhere(call), err);

	return fd < 0 ? STATUS_FAILED : invocation_print(read_log(fd, err), err);
}
