/*
 * The far end of a tunnel: this program, as the task of a step, dials the port over loopback, does
 * the hello, and relays. No signal ends it but TERM, on which it exits with 0.
 *
 * With TUNNEL_OPTION, the step's standard streams carry one connection. With TUNNEL_SHARED_OPTION,
 * they carry a line TUNNEL_READY and then the frames of mux.h. Each channel begins with a line
 * JOB,PORT,PURPOSE, where port 0 is the one last reached, and gets one of the lines below.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/auth/hello.h"
#include "common/slurm/cluster.h"
#include "common/util/error.h"

/* The internal options. The first has the value JOB,PORT,PURPOSE. */
#define TUNNEL_OPTION "tunnel-end"
#define TUNNEL_SHARED_OPTION "tunnel-shared"

#define TUNNEL_READY "devssh-tunnel ready"
#define TUNNEL_OPEN "devssh-tunnel open"      /* the hello has passed */
#define TUNNEL_CLOSED "devssh-tunnel closed " /* and why: no server is there */
#define TUNNEL_FAILED "devssh-tunnel failed " /* and why: the hello did not pass */

#define TUNNEL_LAST_PORT 0

struct tunnel {
	uint32_t job;
	uint16_t port;
	struct purpose purpose;
};

bool tunnel_end_parse(struct tunnel *tunnel, const char *text);

/* Both return 0, or -1 with `err` filled in. The process should then exit. */
int tunnel_end_serve_one(const struct tunnel *tunnel, const struct cluster *cluster,
			 struct error *err);
int tunnel_end_serve_many(const struct cluster *cluster, struct error *err);
