#include "check.h"

#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "common/auth/hello.h"
#include "common/util/memory.h"
#include "common/util/text.h"

static const char *const prefixes[] = {
	[VERDICT_OK] = "ok ",
	[VERDICT_WARN] = "warn ",
	[VERDICT_FAIL] = "fail ",
};

void check_say(struct check *check, enum verdict verdict, const char *format, ...)
{
	va_list arguments;

	check->failures += verdict == VERDICT_FAIL;
	va_start(arguments, format);
	AUTO_FREE char *text = memory_vformat(format, arguments);
	va_end(arguments);
	text_print(STDOUT_FILENO, "%s%s", prefixes[verdict], text);
}

bool check_repeat(struct check *check, const char *line)
{
	if (strcmp(line, FINDING_NEEDS_KEY) == 0) {
		check->needs_key = true;
		return true;
	}
	for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
		const char *text = text_after(line, prefixes[i]);

		if (text) {
			check_say(check, (enum verdict)i, "%s", text);
			return true;
		}
	}
	return false;
}
