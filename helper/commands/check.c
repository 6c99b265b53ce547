#include "check.h"

#include <stdarg.h>
#include <unistd.h>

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
	for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
		const char *text = text_after(line, prefixes[i]);

		if (text) {
			check_say(check, (enum verdict)i, "%s", text);
			return true;
		}
	}
	return false;
}

int check_conclude(const struct check *check, struct error *err)
{
	if (check->failures == 0)
		return 0;
	return error_set(err, "%u of the checks failed; each \"fail\" line has its remedy",
			 check->failures);
}
