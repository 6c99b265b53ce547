/* Going down from a task, through scripts and wrappers, to the program that it is running. */
#pragma once

#include "common/proto/target.h"
#include "wrapper.h"

/* `found` is a script if that is between commands, or has pid 0. Free its environment. */
void program_search(struct seen_process *found, const struct target_facts *task);

/* True for a shell, and for the like that live to run commands. */
bool program_search_is_script(const struct process *process);
