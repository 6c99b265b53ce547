/*
 * A command that the kernel kills takes its stderr with it, and ssh would end without a word. So a
 * parent stays behind, to say if that was for want of memory.
 */
#pragma once

/* `command` is the client's, or NULL for a shell. */
_Noreturn void command_run(const char *shell, char *const *argv, char *const *environment,
			   const char *command);
