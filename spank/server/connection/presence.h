/*
 * Whether a client is still there. sshd waits long for one that is silent, so that a session
 * outlasts an outage; but --devssh-idle should not.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* sshd probes every `probe_seconds`, and a client that answers is never silent for long. */
bool presence_is_silent(int connection, uint32_t probe_seconds);
