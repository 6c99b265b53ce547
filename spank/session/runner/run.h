/* The runner's side of common/proto/lend.h: running a session's shell, or a program of the host's. */
#pragma once

#include "common/proto/runner.h"
#include "request.h"
#include "spank/job/process/job_context.h"

/* Takes one caller from the listener, and leaves it to a child. */
void run_accept(const struct job_context *job, const struct runner_setup *setup, int listener);

/* Each list may be LIST_BYTES_MAX long. Call run_close() whatever this returns. */
int run_receive(struct command_request *request, int channel, pid_t caller, struct error *err);
void run_close(struct command_request *request);
