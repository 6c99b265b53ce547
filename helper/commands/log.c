#include "log.h"

#include <errno.h>
#include <string.h>

#include "common/stream/line.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "helper/connect/route.h"

#define READ_MS 15000
#define LOG_MAX ((size_t)1 << 20) /* far more than a server keeps */

/* All of it before any is printed, so that a pager cannot use up the time. */
char *log_read(int fd, struct error *err)
{
	const int64_t deadline = clock_now() + READ_MS;
	AUTO_FREE char *log = memory_resize(NULL, LOG_MAX, 1);
	size_t used = 0;
	char line[2048];

	while (line_read(fd, line, sizeof(line), deadline) == 0) {
		if (LOG_MAX - used <= sizeof(line) * strlen("\\xff")) {
			errno = EFBIG;
			break;
		}
		text_escape(log + used, LOG_MAX - used, line);
		used += strlen(log + used);
		log[used++] = '\n';
	}
	if (errno == ECONNRESET)
		return memory_format("%.*s", (int)used, log);
	error_set(
		err,
		"the server did not finish sending its log (%s); check that the job still runs, and try again",
		strerror(errno));
	return NULL;
}

enum status log_run(struct invocation *call, struct error *err)
{
	const struct purpose purpose = { .kind = PURPOSE_LOG };

	if (!invocation_find_job(call, err))
		return call->found.status;

	AUTO_CLOSE int fd = route_open_existing(&call->found, purpose, &call->cluster,
						invocation_elsewhere(call), err);

	return fd < 0 ? STATUS_FAILED : invocation_print(log_read(fd, err), err);
}
