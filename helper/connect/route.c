#include "route.h"

#include <errno.h>
#include <string.h>

#include "common/auth/dial.h"
#include "common/proto/tunnel.h"
#include "common/stream/line.h"
#include "common/util/clock.h"
#include "daemon.h"
#include "tunnel.h"

#define ANSWER_LINE_MAX 4097
#define ANSWER_MAX ((size_t)1 << 20) /* far more than the log that a server keeps */

/* Dials `route->endpoint`, and says the hello. */
static int try_endpoint(struct route *route, struct error *err)
{
	const int fd = dial_port(&route->endpoint, &route->obstacle);
	struct cluster own;

	if (fd < 0)
		return NO_WAY;
	route->client_port = tcp_near_port(fd);
	cluster_open(&own);
	return dial_introduce(fd, &route->endpoint, route->found->destination.job, route->purpose,
			      &own, err);
}

static int try_port(struct route *route, const struct comment_tag *server, struct error *err)
{
	const bool may_be_open = server->port != route->closed_port &&
				 endpoint_find(&route->endpoint, server, &route->obstacle) == 0;
	const int fd = may_be_open ? try_endpoint(route, err) : NO_WAY;

	if (fd == NO_WAY)
		route->closed_port = server->port;
	return fd;
}

static int step_failed(const struct route *route, struct error *err)
{
	return error_set(err, "%.250s, and a step on %.64s did not get in: %s",
			 error_cause(route->obstacle).text, route->found->destination.node,
			 err->text);
}

static int try_tunnel(struct route *route, enum daemon_use use, uint16_t port, struct error *err)
{
	const int fd = tunnel_open(&route->found->destination, use, port, route->purpose,
				   &route->client_port, err);

	route->kind = ROUTE_TUNNEL;
	if (fd < 0 && use != DAEMON_EXISTING)
		step_failed(route, err);
	return fd;
}

/* NO_WAY if the server seems to have ended. */
static int try_attaching(struct route *route, enum daemon_use use, struct daemon_reply *reply,
			 struct error *err)
{
	const char *tag = reply->line.text;
	struct comment_tag server;

	if (daemon_ask(reply, DAEMON_ATTACH, use, &route->found->destination, err) < 0)
		return step_failed(route, err);
	if (!comment_tag_parse(&server, tag, strlen(tag))) {
		error_set(
			err,
			"it answered \"%.100s\"; ask the admin whether the node has the same devssh",
			tag);
		return step_failed(route, err);
	}

	const int fd = try_port(route, &server, err);

	route->kind = ROUTE_ATTACHED;
	if (fd == NO_WAY)
		return try_tunnel(route, DAEMON_SHARED, server.port, err);
	return fd == -1 && errno == ECONNRESET ? NO_WAY : fd;
}

/* With `may_attach` false, only the server that was found will do. */
static int try_each(struct route *route, bool may_attach, struct error *err)
{
	const struct outcome *found = route->found;
	const uint16_t port =
		found->finding == FOUND_SERVER ? found->server.port : TUNNEL_LAST_PORT;
	struct daemon_reply reply = { .fd = -1 };
	int fd = NO_WAY;

	route->obstacle = found->message;
	/* If a tunnel runs, dialling has failed before. A check dials anyway, to find out why. */
	if (route->purpose.question != QUESTION_CHECK)
		fd = try_tunnel(route, DAEMON_EXISTING, port, err);
	if (fd == NO_WAY && found->finding == FOUND_SERVER) {
		route->kind = ROUTE_PUBLISHED;
		fd = try_port(route, &found->server, err);
	}
	if (fd == NO_WAY)
		fd = may_attach ? try_attaching(route, DAEMON_SHARED, &reply, err) :
				  try_tunnel(route, DAEMON_SHARED, port, err);
	/* The daemon's answer has outlasted its server. */
	if (fd == NO_WAY && reply.reused)
		fd = try_attaching(route, DAEMON_NEW, &reply, err);
	return fd < 0 ? -1 : fd;
}

int route_open(struct route *route, struct error *err)
{
	return try_each(route, !route->found->is_held_rank, err);
}

int route_open_existing(struct route *route, struct error *err)
{
	/* A second attach step starts no server: it only reports the first one's port. */
	const bool attaches = route->found->finding != FOUND_SERVER;

	if (attaches && !destination_has_attach_step(&route->found->destination, err))
		return -1;
	return try_each(route, attaches, err);
}

int route_open_published(struct route *route)
{
	const struct outcome *found = route->found;

	return found->finding == FOUND_SERVER ? try_port(route, &found->server, &route->obstacle) :
						-1;
}

int route_open_again(struct route route, struct purpose purpose)
{
	struct error unused;

	route.purpose = purpose;
	return route.kind == ROUTE_TUNNEL ?
		       try_tunnel(&route, DAEMON_EXISTING, TUNNEL_LAST_PORT, &unused) :
		       try_endpoint(&route, &unused);
}

int route_read_answer(struct list *lines, int fd)
{
	const int64_t deadline = clock_now() + SERVER_ANSWER_MS;
	char line[ANSWER_LINE_MAX];

	for (size_t size = 0; size <= ANSWER_MAX; size += strlen(line) + 1) {
		if (line_read(fd, line, sizeof(line), deadline) < 0)
			return errno == ECONNRESET ? 0 : -1;
		list_add(lines, "%s", line);
	}
	errno = EFBIG;
	return -1;
}
