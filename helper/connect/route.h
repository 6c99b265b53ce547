/* The ways to a job's server, best first: its published port, an attach step's port, a tunnel. */
#pragma once

#include <stdbool.h>

#include "common/auth/hello.h"
#include "common/util/error.h"
#include "common/util/list.h"
#include "endpoint.h"
#include "helper/find/lookup.h"

/* The caller sets `found` and `purpose`, and leaves the rest as 0. */
struct route {
	const struct outcome *found;
	struct purpose purpose;
	enum route_kind { ROUTE_PUBLISHED, ROUTE_ATTACHED, ROUTE_TUNNEL } kind;
	struct endpoint endpoint; /* unless it is a tunnel */
	uint16_t client_port;	  /* from which the hello was said */
	uint16_t closed_port;	  /* the last that could not be reached; it is not tried twice */
	struct error obstacle;	  /* what stopped the way before it */
};

/* These return a socket that is ready for its purpose, or -1 with `err` filled in. */
int route_open(struct route *route, struct error *err);

/* Only to a server that runs already. */
int route_open_existing(struct route *route, struct error *err);

/* These two spend no step. They give no reason for a failure, which is any negative result. */

/* Only by the published port, as nc would go. */
int route_open_published(struct route *route);

/* One more connection, for `purpose`, by the way that `route` took. */
int route_open_again(struct route route, struct purpose purpose);

/*
 * Adds the lines with which the server answers a purpose that is no session. Returns -1, with
 * errno, unless the server hung up after them.
 */
int route_read_answer(struct list *lines, int fd);
