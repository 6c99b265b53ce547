#include "spank/enter/greeting.h"

#include <unistd.h>

#include "common/util/text.h"
#include "common/util/time_left.h"
#include "spank/enter/entry.h"

static void greet(void)
{
	const struct session_facts *facts = &entry.session;

	text_print(STDERR_FILENO, "devssh: %s", entry.target.facts.place);
	if (*facts->program)
		text_print(STDERR_FILENO, "devssh: this shell has the environment of %.15s%s",
			   facts->program, facts->program_has_ended ? ", as it was last seen" : "");
	else
		text_print(STDERR_FILENO,
			   "devssh: this shell has the environment with which the step began");
	if (facts->seconds_left >= 0)
		text_print(STDERR_FILENO, "devssh: %s left until the job's time limit",
			   time_left_text(facts->seconds_left).text);
}

void greeting_print(const char *command)
{
	if (!command && isatty(STDIN_FILENO))
		greet();
}
