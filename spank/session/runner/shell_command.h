/* A session's shell. It starts in its caller's container, directory and limits, but in our step. */
#pragma once

#include "common/util/error.h"
#include "request.h"

/* Returns the pid of a child that ends as the shell does, or -1. */
pid_t shell_command_start(const struct command_request *request, struct error *err);

/* The process group of the shell that `child` has started; before there is one, `child` itself. */
pid_t shell_command_to_signal(pid_t child);
