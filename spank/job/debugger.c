#include "debugger.h"

#include <fcntl.h>
#include <string.h>

#include "common/util/fd.h"
#include "common/util/list.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "spank/job/process/job_context.h"

uint32_t debugger_yama_scope(void)
{
	AUTO_FREE char *text =
		fd_read_path(AT_FDCWD, "/proc/sys/kernel/yama/ptrace_scope", 16, NULL);
	uint32_t scope = 0;

	if (text)
		text_scan_number(text, &scope);
	return scope;
}

bool debugger_gets_capability(const struct job_context *job, const struct target *target)
{
	AUTO_LIST struct list environment = { 0 };
	const uint32_t scope = debugger_yama_scope();

	if (scope == 0 || scope > 2 || !job->settings.ptrace || target->fds[TARGET_OUTER_USER] < 0)
		return false;
	list_read(&environment, target->fds[TARGET_ENVIRONMENT]);

	const char *wish = variables_get(&environment, DEBUGGER_OPT_OUT);

	return !wish || strcmp(wish, "no") != 0;
}
