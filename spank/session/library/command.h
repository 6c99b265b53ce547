/*
 * Starting a session's program. sshd is in the task's step, where the program must not be. So the
 * connection's runner starts it, and sshd's child stands in for it until it ends.
 */
#pragma once

/* `command` is the client's: NULL for a shell, and ENTER_SFTP for sftp. */
_Noreturn void command_run(const char *shell, char *const *argv, char *const *environment,
			   const char *command);
