/* The one decision on where a process stands. It makes no system call: facts.h does the looking. */
#pragma once

#include <stdbool.h>

/* A failed look is a fact too. */
enum look { LOOK_FAILED, LOOK_HOSTS, LOOK_OTHER };

struct process_facts {
	const char *name;
	enum look root;	      /* its root directory */
	enum look root_mount; /* what is mounted there, which even a setuid program shows */
	enum look program;    /* LOOK_OTHER if it was run by way of the mounts under that root */
	bool is_idle_init;    /* it is pid 1 of a PID namespace, has no children, and is not new */
};

enum containment { ON_HOST, IN_CONTAINER, CONTAINMENT_UNKNOWN };

/* CONTAINMENT_UNKNOWN is never taken for the host: a container may be there, or on its way. */
enum containment containment_of(const struct process_facts *facts);

/* Whether a program of this name makes containers. */
bool containment_is_runtime(const char *name);
