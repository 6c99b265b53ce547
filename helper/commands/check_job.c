#include "check_job.h"

#include <errno.h>
#include <string.h>

#include "check_login.h"
#include "check_site.h"
#include "common/auth/dial.h"
#include "common/util/fd.h"
#include "helper/connect/endpoint.h"
#include "helper/connect/route.h"

static void repeat_findings(struct check *check, int fd)
{
	AUTO_LIST struct list lines = { 0 };
	const bool is_whole = route_read_answer(&lines, fd) == 0 && lines.count > 0;
	const int failure = errno;

	for (size_t i = 0; i < lines.count; i++) {
		if (!check_repeat(check, lines.items[i])) {
			check_say(
				check, VERDICT_FAIL,
				"the server sent \"%.100s\", which is no finding; ask the admin whether its node has the same devssh",
				lines.items[i]);
			return;
		}
	}
	if (!is_whole)
		check_say(
			check, VERDICT_FAIL,
			"the server did not finish its look at the container (%s); check that the job still runs, and try again",
			strerror(failure));
}

static void say_route(struct check *check, const struct route *route)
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
	check_say(check, VERDICT_OK, "job %s can be reached at %s:%u", route->found->label.text,
		  route->endpoint.host, route->endpoint.port);
}

/* Without MUNGE the server cannot know the owner, and so sends no findings. */
static void check_port_alone(struct check *check, const struct outcome *found)
{
	struct route route = { .found = found, .kind = ROUTE_PUBLISHED };
	struct error err = found->message;
	AUTO_CLOSE int fd = found->status == STATUS_OK && endpoint_find(&route.endpoint,
									&found->server, &err) == 0 ?
				    dial_port(&route.endpoint, &err) :
				    -1;

	if (fd < 0) {
		check_say(check, VERDICT_FAIL, "%s", err.text);
		return;
	}
	say_route(check, &route);
	check_say(
		check, VERDICT_WARN,
		"without MUNGE the server tells nothing of its container; log in, and look for glibc 2.28, bash, tar and a writable home");
}

static void check_server(struct check *check, const struct outcome *found)
{
	struct route route = { .found = found, .purpose = places_purpose(&found->places) };
	struct error err = found->message;

	route.purpose.question = QUESTION_CHECK;

	AUTO_CLOSE int fd = lookup_runs(found->finding) ? route_open(&route, &err) : -1;

	if (fd < 0) {
		check_say(check, VERDICT_FAIL, "%s", err.text);
		return;
	}
	say_route(check, &route);
	repeat_findings(check, fd);
}

static void check_job(struct check *check, const struct outcome *found)
{
	const unsigned failures = check->failures;

	if (check->munge_works)
		check_server(check, found);
	else
		check_port_alone(check, found);
	/* A login would only fail for the same reason. */
	if (check->failures == failures)
		check_login(check, found);
}

enum status check_job_run(struct invocation *call, struct error *err)
{
	struct check check = { 0 };

	check_site(&check, &call->cluster);
	if (*call->options.job.text &&
	    (check.controller_answers || call->options.given[OPTION_WAIT])) {
		invocation_find_place(call, err);
		check_job(&check, &call->found);
	}
	if (check.failures == 0)
		return STATUS_OK;
	error_set(err, "%u of the checks failed; each \"fail\" line has its remedy",
		  check.failures);
	return call->found.status == STATUS_OK ? STATUS_FAILED : call->found.status;
}
