#include "helper/connect/route.h"

#include <errno.h>

#include "helper/connect/attach_daemon.h"
#include "helper/connect/dial.h"
#include "helper/connect/tunnel.h"

/* What a way gives in place of a socket, or of -1, when the next one should be tried. */
#define NO_WAY (-2)

struct search {
	struct route *route;
	struct attachment attachment;
	struct purpose purpose;
	uint16_t closed_port; /* the last that could not be reached, so that none is waited for
				 twice */
};

bool route_may_exist(const struct outcome *found)
{
	return found->finding == FOUND_SERVER || lookup_lacks_server(found->finding);
}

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
	return dial_introduce(fd, &route->endpoint, search->attachment.place->job, search->purpose,
			      search->attachment.cluster, err);
}

static int step_failed(const struct search *search, struct error *err)
{
	return error_set(err, "%.250s, and a step on %.64s did not get in: %s",
			 error_cause(search->route->obstacle).text, search->attachment.place->node,
			 err->text);
}

static int try_attaching(struct search *search, struct comment_tag *server, struct error *err)
{
	bool reused;

	if (attach_daemon_share(server, &reused, &search->attachment, err) < 0)
		return step_failed(search, err);

	const int fd = try_port(search, server, err);

	if (fd >= 0 || !reused || (fd == -1 && errno != ECONNRESET))
		return fd;
	/* The daemon's step may have been ending. If it was not, this puts its end off. */
	if (attach_daemon_start(server, &search->attachment, err) < 0)
		return step_failed(search, err);
	return try_port(search, server, err);
}

static int try_tunnel(const struct search *search, uint16_t port, struct error *err)
{
	const int fd = tunnel_open(&search->attachment, port, search->purpose, err);

	return fd < 0 ? step_failed(search, err) : fd;
}

int route_open(struct route *route, const struct outcome *found, struct purpose purpose,
	       const struct cluster *cluster, const char *elsewhere, struct error *err)
{
	struct place place = found->place;
	struct search search = { route, { cluster, elsewhere, &place }, purpose, 0 };
	struct comment_tag server = found->server;

	*route = (struct route){ .kind = ROUTE_PUBLISHED, .obstacle = found->message };

	int fd = found->finding == FOUND_SERVER ? try_port(&search, &server, err) : NO_WAY;

	if (fd != NO_WAY)
		return fd;
	place_learn_gres(&place);
	route->kind = ROUTE_ATTACHED;
	fd = try_attaching(&search, &server, err);
	if (fd != NO_WAY)
		return fd;
	route->kind = ROUTE_TUNNEL;
	return try_tunnel(&search, server.port, err);
}

int route_open_existing(const struct outcome *found, struct purpose purpose,
			const struct cluster *cluster, const char *elsewhere, struct error *err)
{
	struct route route;

	/* One more attach step only asks the first for its port. */
	if (found->finding != FOUND_SERVER)
		return place_has_attach_step(&found->place, err) ?
			       route_open(&route, found, purpose, cluster, elsewhere, err) :
			       -1;

	struct place place = found->place;
	struct search search = { &route, { cluster, elsewhere, &place }, purpose, 0 };
	const int fd = try_port(&search, &found->server, err);

	if (fd != NO_WAY)
		return fd;
	place_learn_gres(&place);
	return try_tunnel(&search, found->server.port, err);
}
