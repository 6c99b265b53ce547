#include "log.h"

#include <errno.h>
#include <string.h>

#include "common/util/fd.h"
#include "helper/base/table.h"
#include "helper/connect/route.h"

enum status log_run(struct invocation *call, struct error *err)
{
	struct route route = { .found = &call->found, .purpose.question = QUESTION_LOG };
	AUTO_LIST struct list lines = { 0 };

	if (!invocation_find_job(call, err))
		return call->found.status;

	AUTO_CLOSE int fd = route_open_existing(&route, err);

	if (fd < 0)
		return STATUS_FAILED;
	if (route_read_answer(&lines, fd) < 0) {
		error_set(
			err,
			"the server did not finish sending its log (%s); check that the job still runs, and try again",
			strerror(errno));
		return STATUS_FAILED;
	}
	for (size_t i = 0; i < lines.count; i++)
		table_write_line(call->out, "%s", lines.items[i]);
	return STATUS_OK;
}
