#include "check_job.h"

#include <errno.h>
#include <string.h>

#include "check_login.h"
#include "check_site.h"
#include "common/auth/dial.h"
#include "common/stream/line.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "helper/connect/endpoint.h"
#include "helper/connect/route.h"

static void repeat_findings(struct check *check, int fd)
{
	const int64_t deadline = clock_now() + SERVER_ANSWER_MS;
	char line[4097];
	size_t count = 0;

	for (; line_read(fd, line, sizeof(line), deadline) == 0; count++) {
		if (!check_repeat(check, line)) {
			check_say(
				check, VERDICT_FAIL,
				"the server sent \"%.100s\", which is no finding; ask the admin whether its node has the same devssh",
				line);
			return;
		}
	}
	if (errno != ECONNRESET || count == 0)
		check_say(
			check, VERDICT_FAIL,
			"the server did not finish its look at the container (%s); check that the job still runs, and try again",
			strerror(errno));
}

static void say_route(struct check *check, const struct outcome *found, const struct route *route)
{
	const struct error obstacle = error_cause(route->obstacle);

	if (route->kind == ROUTE_TUNNEL) {
		check_say(
			check, VERDICT_WARN,
			"%s, so --connect goes through srun, which is slower; ask the admin to open devssh's ports= range",
			obstacle.text);
		return;
	}
	if (route->kind == ROUTE_ATTACHED)
		check_say(check, VERDICT_WARN,
			  "%s, so only --connect gets in, by a step of its own", obstacle.text);
	check_say(check, VERDICT_OK, "job %s can be reached at %s:%u", found->label.text,
		  route->endpoint.host, route->endpoint.port);
}

/* Without MUNGE the server cannot know the owner, and so sends no findings. */
static void check_port_alone(struct check *check, const struct outcome *found)
{
	struct route route = { .kind = ROUTE_PUBLISHED };
	struct error err = found->message;
	AUTO_CLOSE int fd = found->status == STATUS_OK && endpoint_find(&route.endpoint,
									&found->server, &err) == 0 ?
				    dial_port(&route.endpoint, &err) :
				    -1;

	if (fd < 0) {
		check_say(check, VERDICT_FAIL, "%s", err.text);
		return;
	}
	say_route(check, found, &route);
	check_say(
		check, VERDICT_WARN,
		"without MUNGE the server tells nothing of its container; log in, and look for glibc 2.28, bash, tar and a writable home");
}

static void check_server(struct check *check, const struct outcome *found,
			 const struct cluster *cluster, const char *elsewhere)
{
	struct purpose purpose = places_purpose(&found->places);
	struct error err = found->message;
	struct route route;
	AUTO_CLOSE int fd = lookup_runs(found->finding) ?
				    route_open(&route, found, purpose, cluster, elsewhere, &err) :
				    -1;

	purpose.question = QUESTION_CHECK;

	if (fd < 0) {
		check_say(check, VERDICT_FAIL, "%s", err.text);
		return;
	}
	say_route(check, found, &route);
	repeat_findings(check, fd);
}

static void check_job(struct check *check, const struct outcome *found,
		      const struct cluster *cluster, const char *elsewhere, bool munge_works)
{
	const unsigned failures = check->failures;

	if (munge_works)
		check_server(check, found, cluster, elsewhere);
	else
		check_port_alone(check, found);
	/* A login would only fail for the same reason. */
	if (check->failures == failures)
		check_login(check, found, cluster, elsewhere);
}

enum status check_job_run(struct invocation *call, struct error *err)
{
	struct check check = { 0 };
	const struct site site = check_site(&check, &call->cluster);

	if (*call->options.job.text &&
	    (site.controller_answers || call->options.given[OPTION_WAIT])) {
		invocation_find_place(call, err);
		check_job(&check, &call->found, &call->cluster, invocation_elsewhere(call),
			  site.munge_works);
	}
	if (check_conclude(&check, err) == 0)
		return STATUS_OK;
	return call->found.status == STATUS_OK ? STATUS_FAILED : call->found.status;
}
