/* The ways to a job's server, best first: its published port, an attach step's port, a tunnel. */
#pragma once

#include <stdbool.h>

#include "common/auth/hello.h"
#include "common/slurm/cluster.h"
#include "common/util/error.h"
#include "endpoint.h"
#include "helper/find/lookup.h"
#include "step_daemon.h"

struct route {
	enum route_kind { ROUTE_PUBLISHED, ROUTE_ATTACHED, ROUTE_TUNNEL } kind;
	struct endpoint endpoint; /* unless it is a tunnel */
	uint16_t client_port;	  /* from which the hello was said */
	struct error obstacle;	  /* what stopped the way before it */
};

/*
 * Returns a socket that is ready for its purpose, or -1 with `err` filled in. `elsewhere` is
 * the cluster's name, unless it is this host's own.
 */
int route_open(struct route *route, const struct outcome *found, struct purpose purpose,
	       const struct cluster *cluster, const char *elsewhere, struct error *err);

/* The same, but to a server that runs already, or none. */
int route_open_existing(const struct outcome *found, struct purpose purpose,
			const struct cluster *cluster, const char *elsewhere, struct error *err);

/* One more connection by the way that route_open() took. It spends no step. */
int route_open_again(const struct route *route, const struct attachment *attachment,
		     struct purpose purpose, struct error *err);
