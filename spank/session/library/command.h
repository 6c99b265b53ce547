/*
 * Starting a session's program. sshd is in the task's step, where the program must not be. So the
 * connection's runner starts it, and sshd's child stands in for it until it ends.
 */
#pragma once

/*
 * Runs `program` under the name of `shell`. `command` is the client's: NULL for an interactive
 * shell, and ENTER_SFTP for sftp.
 */
_Noreturn void command_run(const char *program, const char *shell, const char *command,
			   char *const *environment);
