#include "helper/commands/ending.h"

#include <string.h>
#include <unistd.h>

#include "common/slurm/job_news.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "helper/commands/log.h"

#define CONTROLLER_MS 2000
#define REFUSAL_WITHIN_MS 30000
#define CLOSED PROGRAM ": job %s closed the connection"

bool ending_tell_of_job(const struct outcome *found)
{
	const struct job_news news =
		job_news_ask(found->destination.job, true, clock_now() + CONTROLLER_MS);

	if (*news.ending.text)
		text_print(STDERR_FILENO, CLOSED " and has ended: %s", found->label.text,
			   news.ending.text);
	return *news.ending.text;
}

/* sshd sends the reason as a banner, which ssh does not show under LogLevel ERROR. */
static bool tell_of_refusal(const struct route *route, const struct outcome *found,
			    const struct attachment *attachment)
{
	AUTO_FREE char *label = memory_format(" info: " LOG_SESSION,
					      purpose_text(places_purpose(&found->places)).text);
	struct error unused;
	AUTO_CLOSE int fd = route_open_again(route, attachment,
					     (struct purpose){ .kind = PURPOSE_LOG }, &unused);
	AUTO_FREE char *log = fd < 0 ? NULL : log_read(fd, &unused);
	const char *reason = NULL;

	for (char *rest = log; rest;) {
		const char *after_time = strchrnul(strsep(&rest, "\n"), ' ');
		const char *result = text_after(after_time, label);

		if (result)
			reason = text_after(result, LOG_REFUSED);
	}
	if (reason)
		text_print(STDERR_FILENO, PROGRAM ": job %s refused the session: %s",
			   found->label.text, reason);
	return reason;
}

void ending_tell(const struct route *route, const struct outcome *found,
		 const struct attachment *attachment, int64_t began)
{
	if (!ending_tell_of_job(found) &&
	    !(clock_now() - began < REFUSAL_WITHIN_MS && tell_of_refusal(route, found, attachment)))
		text_print(STDERR_FILENO,
			   CLOSED "; it or its container may have ended (see squeue --me)",
			   found->label.text);
}
