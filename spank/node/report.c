#include "report.h"

#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "common/proto/node.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/text.h"

static const char *node;
static uint32_t lines_written;

void report_bytes(enum node_line kind, uint32_t rank, const char *bytes, size_t length)
{
	char line[NODE_TEXT_MAX + 320];
	const size_t start =
		(size_t)snprintf(line, sizeof(line), NODE_MARK " %.255s %c %u ", node, kind, rank);

	memcpy(line + start, bytes, length);
	line[start + length] = '\n';
	fd_write_all(STDOUT_FILENO, line, start + length + 1);
	lines_written++;
}

void report_text(enum node_line kind, uint32_t rank, const char *format, ...)
{
	char text[NODE_TEXT_MAX];
	char escaped[NODE_TEXT_MAX];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	text_escape(escaped, sizeof(escaped), text);
	report_bytes(kind, rank, escaped, strlen(escaped));
}

struct ranks report_begin(const struct verb_call *call)
{
	const struct ranks ranks = ranks_list(&call->job, call->step);
	const char *own_step = getenv("SLURM_STEP_ID");

	node = call->job.node;
	report_text(NODE_BEGUN, RANK_NONE, "%s", own_step ? own_step : "");
	for (size_t i = 0; i < ranks.count; i++) {
		const struct ranked_process *item = &ranks.items[i];

		if (item->rank != RANK_NONE)
			report_text(NODE_RANK, item->rank, "%s %u %u %d",
				    step_text(item->member.step).text, item->held_port, item->world,
				    item->by == BY_SRUN);
	}
	return ranks;
}

void report_done(int64_t deadline)
{
	sigset_t term;

	sigemptyset(&term);
	sigaddset(&term, SIGTERM);

	AUTO_CLOSE int signals = signalfd(-1, &term, SFD_CLOEXEC);
	struct pollfd watched[] = { { STDIN_FILENO, POLLIN, 0 }, { signals, POLLIN, 0 } };
	char orders[512];

	report_text(NODE_DONE, RANK_NONE, "%u", lines_written);
	/* Orders that are left unread would in the end hold up those to the other nodes. */
	while (poll(watched, COUNT_OF(watched), clock_timeout(deadline)) > 0 &&
	       !watched[1].revents && read(STDIN_FILENO, orders, sizeof(orders)) > 0)
		continue;
}

void report_unknown_tasks(const struct ranks *ranks)
{
	for (size_t i = 0; i < ranks->count; i++) {
		const struct job_process *member = &ranks->items[i].member;

		if (ranks->items[i].is_unknown && process_runs(&member->process))
			report_text(
				NODE_TROUBLE, RANK_NONE,
				"the rank of process %d (%s) in step %s is not known, as it is still starting, or has hidden or cleared its environment; try again soon, or start it from a shell script",
				member->process.pid, member->process.name,
				step_text(member->step).text);
	}
}
