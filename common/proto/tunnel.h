/*
 * A tunnel, the way past a firewall. Its step's task, `devssh-node tunnel`, dials ports over
 * loopback, does the hello, and relays.
 *
 * The step's standard streams carry the line TUNNEL_READY, and then the frames of
 * common/stream/mux.h. Each channel begins with a line PORT,PURPOSE, and gets one of the lines
 * below.
 */
#pragma once

#define TUNNEL_READY "devssh-tunnel ready"
#define TUNNEL_OPEN "devssh-tunnel open "     /* and the port from which the hello was said */
#define TUNNEL_CLOSED "devssh-tunnel closed " /* and why: no server is there */
#define TUNNEL_FAILED "devssh-tunnel failed " /* and why: the hello did not pass */

/* As PORT: the one that was last reached. */
#define TUNNEL_LAST_PORT 0
