/*
 * What `devssh exec` tells the library in sshd about its command. It uses variables, which ssh
 * sends (SendEnv) and sshd accepts (AcceptEnv). The command itself sees none of them.
 */
#pragma once

#define EXEC_VARIABLES "DEVSSH_EXEC*"

/* Set to anything: the command is hung up on when its client goes. */
#define EXEC_ENDS_WITH_CLIENT "DEVSSH_EXEC"

/*
 * For -C, the directory and the command travel in these, and ssh is given EXEC_IN_DIRECTORY as its
 * command. The library puts the real command in the place of that one alone. So a forced command
 * cannot be moved, and nothing runs in a wrong directory if the variables do not arrive.
 */
#define EXEC_DIRECTORY "DEVSSH_EXEC_DIRECTORY"
#define EXEC_COMMAND "DEVSSH_EXEC_COMMAND"
#define EXEC_IN_DIRECTORY                                                                          \
	"echo 'devssh: the server of this job does not take -C; use sh -c with cd' >&2; exit 126"

/* The status of a command whose directory cannot be entered. */
#define EXEC_NO_DIRECTORY 126
