/* Ending a connection's sessions, so that their user learns why. */
#pragma once

/* Writes `reason` to each session's stderr, then hangs up on all that the sessions started. */
void end_sessions(const char *reason);
