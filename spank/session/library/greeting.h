/* What a session is told on its stderr as it starts. */
#pragma once

/* `command` is NULL for an interactive shell. */
void greeting_print(const char *command);
