/*
 * The directory that all of a job's sessions in one place share, whichever server they came by: for
 * the sockets of tmux and of forwarded agents, and for X11's cookies if the home cannot be written.
 * It is in that place's /tmp. Each connection that uses it holds a shared lock on it, and the last
 * one removes it. A lent sbatch may have one to itself.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/proto/target.h"

/* `place` is any text that tells the job's hosts and containers apart. */
struct session_directory session_directory_name(uint32_t job, const char *place);

/* Makes it or finds it, and returns it locked, with its path in `found`; or -1 with errno. */
int session_directory_open(const struct session_directory *name, struct session_directory *found);

/* Gives up the lock, from any mount namespace. Returns false if the directory is still in use. */
bool session_directory_release(int fd);

/* Removes those in our /tmp, of any job, whose users were killed before they could. */
void session_directory_sweep(void);
