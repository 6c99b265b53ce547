/* Task 0, which the server follows from before its exec to its end. */
#pragma once

#include "spank/server/base/server.h"

/* With a `holder` other than 0, the task counts as running until that ends. */
void task_follow(struct task *task, pid_t pid, pid_t holder);

/* Call it as soon as the task has exec'd, before the program can change what it was given. */
void task_snapshot(struct task *task, int job_environment);

bool task_has_ended(const struct task *task);
