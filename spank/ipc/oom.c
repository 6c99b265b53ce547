#include "spank/ipc/oom.h"

#include <string.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"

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
