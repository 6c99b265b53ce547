#include "spank/node/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/text.h"
#include "spank/ipc/node.h"

void report_bytes(const struct server *server, enum node_line kind, uint32_t rank,
		  const char *bytes, size_t length)
{
	char line[NODE_TEXT_MAX + 320];
	const size_t start = (size_t)snprintf(line, sizeof(line), NODE_MARK " %.255s %c %u ",
					      server->node, kind, rank);

	memcpy(line + start, bytes, length);
	line[start + length] = '\n';
	fd_write_all(STDOUT_FILENO, line, start + length + 1);
}

void report_text(const struct server *server, enum node_line kind, uint32_t rank,
		 const char *format, ...)
{
	char text[NODE_TEXT_MAX];
	char escaped[NODE_TEXT_MAX];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	text_escape(escaped, sizeof(escaped), text);
	report_bytes(server, kind, rank, escaped, strlen(escaped));
}

void report_unknown_tasks(const struct server *server, const struct ranks *ranks)
{
	for (size_t i = 0; i < ranks->count; i++) {
		const struct job_process *member = &ranks->items[i].member;

		if (ranks->items[i].is_unknown && process_runs(&member->process))
			report_text(
				server, NODE_TROUBLE, RANK_NONE,
				"the rank of process %d (%s) in step %s is not known, as it is still starting, or has hidden or cleared its environment; try again soon, or start it from a shell script",
				member->process.pid, member->process.name,
				step_text(member->step).text);
	}
}
