/*
 * Landing: how a single-threaded process comes to stand where a target stands. sshd, a session's
 * shell, a lent program and a command of exec --all all land by these.
 *
 * If the target has a PID namespace, the first two return in a child, for which the caller waits.
 * After a failure the process is half way there, and must exit.
 */
#pragma once

#include "common/proto/target.h"
#include "common/util/error.h"

/* Takes the target's namespaces, root and CPUs. sshd stops here, since it keeps its own limits. */
int land_join(const struct target *target, struct error *err);

/*
 * The whole sequence: joins, takes the target's limits, and leaves no signal blocked or ignored. It
 * enters `directory`, or the target's if that is NULL or cannot be entered.
 */
int land_process(const struct target *target, const char *directory, struct error *err);

/* Enters the target's directory, or else the root. The file system may hang. */
int land_in_directory(const struct target *target);

/* Enters the DIR of exec -C, from the directory that we are in. */
int land_in_chosen_directory(const char *directory, struct error *err);

/* Takes the target's limits and umask. */
void land_take_limits(const struct target *target);
