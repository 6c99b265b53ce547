#include "ending.h"

#include <unistd.h>

#include "common/slurm/job_news.h"
#include "common/stream/line.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/text.h"

#define CONTROLLER_MS 2000
#define SERVER_MS 5000
#define REFUSAL_WITHIN_MS 30000
#define CLOSED PROGRAM ": job %s closed the connection"

bool ending_tell_of_job(const struct outcome *found)
{
	const struct job_news news =
		job_news_ask(found->destination.job, clock_now() + CONTROLLER_MS);

	if (*news.ending.text)
		text_print(STDERR_FILENO, CLOSED " and has ended: %s", found->label.text,
			   news.ending.text);
	return *news.ending.text;
}

/* sshd sends the reason as a banner, which ssh does not show under LogLevel ERROR. */
static bool tell_of_refusal(const struct route *route, const struct outcome *found,
			    const struct attachment *attachment)
{
	const struct purpose question = { .kind = PURPOSE_REFUSAL, .port = route->client_port };
	struct error unused;
	AUTO_CLOSE int fd = route_open_again(route, attachment, question, &unused);
	char line[HELLO_LINE_MAX];

	if (fd < 0 || line_read(fd, line, sizeof(line), clock_now() + SERVER_MS) < 0 ||
	    *line != ANSWER_REFUSED)
		return false;
	text_print(STDERR_FILENO, PROGRAM ": job %s refused the session: %s", found->label.text,
		   line + 1);
	return true;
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
