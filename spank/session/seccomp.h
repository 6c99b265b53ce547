/*
 * In a container with one uid and one gid, chown and setuid fail, and package managers give
 * up. Pyxis makes them succeed and do nothing. Joining its namespaces does not bring that along.
 */
#pragma once

/* Call it while holding the user namespace's capabilities. Returns 0, or -1 with errno. */
int seccomp_pretend_ownership(void);
