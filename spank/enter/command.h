/*
 * A command that the kernel kills takes its stderr with it, and ssh would end without a word. So a
 * parent stays behind, to say if that was for want of memory.
 */
#pragma once

#include <stdbool.h>

/* Returns in the child, which leads a session of its own, as it would have. */
void command_watch(int memory_events, bool ends_with_client);
