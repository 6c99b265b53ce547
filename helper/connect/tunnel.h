/*
 * The way past a firewall: an attach step runs this program on the node, where it dials the port
 * over loopback, does the hello, and relays srun's standard streams.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/auth/hello.h"
#include "common/slurm/cluster.h"
#include "common/util/error.h"
#include "helper/connect/attach_daemon.h"

/* The internal option, whose value is JOB,PORT,PURPOSE. */
#define TUNNEL_OPTION "tunnel-end"

struct tunnel {
	uint32_t job;
	uint16_t port;
	struct purpose purpose;
};

bool tunnel_parse(struct tunnel *tunnel, const char *text);

/* The near end. Returns a socket that is ready for its purpose, or -1 with `err` filled in. */
int tunnel_open(const struct attachment *attachment, uint16_t port, struct purpose purpose,
		struct error *err);

/* The far end. */
int tunnel_serve(const struct tunnel *tunnel, const struct cluster *cluster, struct error *err);
