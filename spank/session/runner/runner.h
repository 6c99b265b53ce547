/* The runner's side of common/proto/runner.h. */
#pragma once

/* Serves one connection's supervisor. When it returns, nothing that it started is left. */
void runner_serve(int supervisor);
