#include "route.h"

#include <errno.h>
#include <string.h>

#include "common/auth/dial.h"
#include "common/proto/tunnel.h"
#include "daemon.h"
#include "tunnel.h"

struct search {
	struct route *route;
	struct attachment attachment;
	struct purpose purpose;
	uint16_t closed_port; /* the last that could not be reached; it is not tried twice */
};

static int try_port(struct search *search, const struct comment_tag *server, struct error *err)
{
	struct route *route = search->route;

	if (server->port == search->closed_port)
		return NO_WAY;

	const int fd = endpoint_find(&route->endpoint, server, &route->obstacle) < 0 ?
			       -1 :
			       dial_port(&route->endpoint, &route->obstacle);

	if (fd < 0) {
		search->closed_port = server->port;
		return NO_WAY;
	}
	route->client_port = tcp_near_port(fd);
	return dial_introduce(fd, &route->endpoint, search->attachment.destination->job,
			      search->purpose, search->attachment.cluster, err);
}

static int step_failed(const struct search *search, struct error *err)
{
	return error_set(err, "%.250s, and a step on %.64s did not get in: %s",
			 error_cause(search->route->obstacle).text,
			 search->attachment.destination->node, err->text);
}

static int try_tunnel(const struct search *search, enum daemon_use use, uint16_t port,
		      struct error *err)
{
	const int fd = tunnel_open(&search->attachment, use, port, search->purpose,
				   &search->route->client_port, err);

	search->route->kind = ROUTE_TUNNEL;
	if (fd < 0 && use != DAEMON_EXISTING)
		step_failed(search, err);
	return fd;
}

/* NO_WAY if the server seems to have ended. */
static int try_attaching(struct search *search, enum daemon_use use, struct daemon_reply *reply,
			 struct error *err)
{
	const char *tag = reply->line.text;
	struct comment_tag server;

	if (daemon_ask(reply, DAEMON_ATTACH, use, &search->attachment, err) < 0)
		return step_failed(search, err);
	if (!comment_tag_parse(&server, tag, strlen(tag))) {
		error_set(
			err,
			"it answered \"%.100s\"; ask the admin whether the node has the same devssh",
			tag);
		return step_failed(search, err);
	}

	const int fd = try_port(search, &server, err);

	search->route->kind = ROUTE_ATTACHED;
	if (fd == NO_WAY)
		return try_tunnel(search, DAEMON_SHARED, server.port, err);
	return fd == -1 && errno == ECONNRESET ? NO_WAY : fd;
}

/* With `may_attach` false, only the server that was found will do. */
static int try_each(struct search *search, const struct outcome *found, bool may_attach,
		    struct error *err)
{
	const uint16_t port =
		found->finding == FOUND_SERVER ? found->server.port : TUNNEL_LAST_PORT;
	struct daemon_reply reply = { .fd = -1 };
	int fd = NO_WAY;

	*search->route = (struct route){ .obstacle = found->message };
	/* A tunnel that runs shows that dialling is in vain. A check must find out why, so it
	 * dials. */
	if (search->purpose.question != QUESTION_CHECK)
		fd = try_tunnel(search, DAEMON_EXISTING, port, err);
	if (fd == NO_WAY && found->finding == FOUND_SERVER) {
		search->route->kind = ROUTE_PUBLISHED;
		fd = try_port(search, &found->server, err);
	}
	if (fd == NO_WAY)
		fd = may_attach ? try_attaching(search, DAEMON_SHARED, &reply, err) :
				  try_tunnel(search, DAEMON_SHARED, port, err);
	/* The daemon's answer has outlasted its server. */
	if (fd == NO_WAY && reply.reused)
		fd = try_attaching(search, DAEMON_NEW, &reply, err);
	return fd < 0 ? -1 : fd;
}

int route_open(struct route *route, const struct outcome *found, struct purpose purpose,
	       const struct cluster *cluster, const char *elsewhere, struct error *err)
{
	struct search search = { route, { cluster, elsewhere, &found->destination }, purpose, 0 };

	return try_each(&search, found, !found->is_held_rank, err);
}

int route_open_existing(const struct outcome *found, struct purpose purpose,
			const struct cluster *cluster, const char *elsewhere, struct error *err)
{
	struct route route;
	struct search search = { &route, { cluster, elsewhere, &found->destination }, purpose, 0 };
	/* Where an attach step runs, one more starts no server: it only reports the first one's
	 * port. */
	const bool attaches = found->finding != FOUND_SERVER;

	if (attaches && !destination_has_attach_step(&found->destination, err))
		return -1;
	return try_each(&search, found, attaches, err);
}

int route_open_again(const struct route *route, const struct attachment *attachment,
		     struct purpose purpose, struct error *err)
{
	const int fd = route->kind == ROUTE_TUNNEL ?
			       tunnel_open(attachment, DAEMON_EXISTING, TUNNEL_LAST_PORT, purpose,
					   &(uint16_t){ 0 }, err) :
			       dial_server(&route->endpoint, attachment->destination->job, purpose,
					   attachment->cluster, err);

	return fd < 0 ? -1 : fd;
}
