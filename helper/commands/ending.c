#include "ending.h"

#include <unistd.h>

#include "common/slurm/job_news.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/text.h"

#define CLOSED PROGRAM ": job %s closed the connection"

bool ending_tell_of_job(const struct invocation *call)
{
	const struct outcome *found = &call->found;
	struct error ending;

	if (invocation_script_has_ended(call, &ending)) {
		text_print(STDERR_FILENO, PROGRAM ": %s", ending.text);
		return true;
	}

	const struct job_news news =
		job_news_ask(found->destination.job, clock_now() + CONTROLLER_BRIEF_MS);

	if (*news.ending.text)
		text_print(STDERR_FILENO, CLOSED " and has ended: %s", found->label.text,
			   news.ending.text);
	return *news.ending.text;
}

/* sshd sends the reason as a banner, which ssh does not show under LogLevel ERROR. */
bool ending_tell_of_refusal(const struct route *route)
{
	const struct purpose question = { .question = QUESTION_REFUSAL,
					  .port = route->client_port };
	AUTO_CLOSE int fd = route_open_again(*route, question);
	AUTO_LIST struct list lines = { 0 };

	if (fd < 0 || route_read_answer(&lines, fd) < 0 || lines.count == 0 ||
	    *lines.items[0] != ANSWER_REFUSED)
		return false;
	text_print(STDERR_FILENO, PROGRAM ": job %s refused the session: %s",
		   route->found->label.text, lines.items[0] + 1);
	return true;
}

void ending_tell(const struct invocation *call, const struct route *route, int64_t began)
{
	if (!ending_tell_of_job(call) &&
	    !(clock_now() - began < LANDING_MS && ending_tell_of_refusal(route)))
		text_print(STDERR_FILENO,
			   CLOSED "; it or its container may have ended (see squeue --me)",
			   call->found.label.text);
}
