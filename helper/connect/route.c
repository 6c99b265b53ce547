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
	uint16_t closed_port; /* the last that could not be reached, so that none is waited for
				 twice */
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
	route->client_port = dial_near_port(fd);
	return dial_introduce(fd, &route->endpoint, search->attachment.destination->job,
			      search->purpose, search->attachment.cluster, err);
}

static int step_failed(const struct search *search, struct error *err)
{
	return error_set(err, "%.250s, and a step on %.64s did not get in: %s",
			 error_cause(search->route->obstacle).text,
			 search->attachment.destination->node, err->text);
}

/* A tunnel that runs shows that dialling is in vain. A check must find out why, so it dials. */
static int try_running_tunnel(const struct search *search, const struct outcome *found,
			      struct error *err)
{
	const struct tunnel_request request = {
		&search->attachment,
		found->finding == FOUND_SERVER ? found->server.port : TUNNEL_LAST_PORT,
		search->purpose,
	};

	if (search->purpose.kind == PURPOSE_CHECK)
		return NO_WAY;
	return tunnel_reuse(&request, &search->route->client_port, err);
}

static int try_tunnel(const struct search *search, uint16_t port, struct error *err)
{
	const struct tunnel_request request = { &search->attachment, port, search->purpose };
	const int fd = tunnel_open(&request, &search->route->client_port, err);

	search->route->kind = ROUTE_TUNNEL;
	if (fd < 0)
		step_failed(search, err);
	return fd;
}

/* NO_WAY if the server seems to have ended. */
static int try_attached(struct search *search, const char *tag, struct error *err)
{
	struct comment_tag server;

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
		return try_tunnel(search, server.port, err);
	return fd == -1 && errno == ECONNRESET ? NO_WAY : fd;
}

static int try_attaching(struct search *search, struct error *err)
{
	struct daemon_reply reply;

	if (daemon_share(&reply, DAEMON_ATTACH, &search->attachment, err) < 0)
		return step_failed(search, err);

	const int fd = try_attached(search, reply.line.text, err);

	if (fd != NO_WAY || !reply.reused)
		return fd;
	/* The daemon's answer has outlasted its server. */
	if (daemon_start(&reply, DAEMON_ATTACH, &search->attachment, err) < 0)
		return step_failed(search, err);
	return try_attached(search, reply.line.text, err);
}

/* The ways that spend no step. */
static int try_what_runs(struct search *search, const struct outcome *found, struct error *err)
{
	*search->route = (struct route){ .kind = ROUTE_TUNNEL, .obstacle = found->message };

	const int fd = try_running_tunnel(search, found, err);

	if (fd != NO_WAY || found->finding != FOUND_SERVER)
		return fd;
	search->route->kind = ROUTE_PUBLISHED;
	return try_port(search, &found->server, err);
}

int route_open(struct route *route, const struct outcome *found, struct purpose purpose,
	       const struct cluster *cluster, const char *elsewhere, struct error *err)
{
	struct search search = { route, { cluster, elsewhere, &found->destination }, purpose, 0 };
	int fd = try_what_runs(&search, found, err);

	if (fd == NO_WAY)
		fd = found->is_held_rank ? try_tunnel(&search, found->server.port, err) :
					   try_attaching(&search, err);
	return fd < 0 ? -1 : fd;
}

int route_open_existing(const struct outcome *found, struct purpose purpose,
			const struct cluster *cluster, const char *elsewhere, struct error *err)
{
	struct route route;

	/* One more attach step only asks the first for its port. */
	if (found->finding != FOUND_SERVER)
		return destination_has_attach_step(&found->destination, err) ?
			       route_open(&route, found, purpose, cluster, elsewhere, err) :
			       -1;

	struct search search = { &route, { cluster, elsewhere, &found->destination }, purpose, 0 };
	int fd = try_what_runs(&search, found, err);

	if (fd == NO_WAY)
		fd = try_tunnel(&search, found->server.port, err);
	return fd < 0 ? -1 : fd;
}

int route_open_again(const struct route *route, const struct attachment *attachment,
		     struct purpose purpose, struct error *err)
{
	const struct tunnel_request request = { attachment, TUNNEL_LAST_PORT, purpose };
	const int fd = route->kind == ROUTE_TUNNEL ?
			       tunnel_reuse(&request, &(uint16_t){ 0 }, err) :
			       dial_server(&route->endpoint, attachment->destination->job, purpose,
					   attachment->cluster, err);

	return fd < 0 ? -1 : fd;
}
