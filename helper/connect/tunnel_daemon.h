/*
 * The daemon of a shared tunnel. It gives each caller a channel to the far end (tunnel_end.h), and
 * ends the step a while after the last has closed. Where the node's resolver cannot share a step,
 * it answers with no channel, for as long as callers keep coming.
 */
#pragma once

#include "helper/connect/daemon.h"

extern const struct daemon_kind tunnel_daemon;
