/* Putting back, after a shell's start-up files, the variables that the shell inherited. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/*
 * Prints `devssh_set NAME VALUE` for each that differs from ours, quoted for sh, zsh and fish alike.
 * Once an interactive shell has had them, others on its terminal get none, but for login shells.
 */
void restore_print(uint32_t shell, bool is_interactive, bool is_login);
