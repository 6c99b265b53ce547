/* What a session is told on its stderr as it starts. */
#pragma once

/* `command` is NULL for a shell, and ENTER_SFTP for sftp. */
void greeting_print(const char *command);
