#include "containment.h"

#include <fnmatch.h>
#include <stddef.h>

#include "common/util/error.h"

/*
 * Until it has made its container, a runtime has the root, namespaces, cgroup and parent of any
 * other command of the script, so only its name gives it away. Its executable does not: Enroot is a
 * bash script, runc runs from a copy in memory, and /proc hides a setuid one. A false match costs a
 * wait or a refusal. No name can put a session anywhere.
 */
bool containment_is_runtime(const char *name)
{
	static const char *const patterns[] = {
		"apptainer", "singularity", "starter", "starter-suid", "ch-run",   "podman", "crun",
		"runc",	     "runc:*",	    "docker",  "enroot",       "enroot-*", "bwrap",
	};

	for (size_t i = 0; i < COUNT_OF(patterns); i++)
		if (fnmatch(patterns[i], name, 0) == 0)
			return true;
	return false;
}

enum containment containment_of(const struct process_facts *facts)
{
	/* Namespaces say nothing: sites and runtimes make them around the host's own files. */
	if (facts->root == LOOK_HOSTS ||
	    (facts->root == LOOK_FAILED && facts->root_mount == LOOK_HOSTS))
		return containment_is_runtime(facts->name) ? CONTAINMENT_UNKNOWN : ON_HOST;
	if (facts->root == LOOK_FAILED)
		return CONTAINMENT_UNKNOWN;
	/*
	 * One that runs a host's program is a runtime's helper, in a half-made container. But an
	 * idle init is all that runs in an Apptainer instance which has no program.
	 */
	if (facts->program == LOOK_OTHER ||
	    (facts->is_idle_init && !containment_is_runtime(facts->name)))
		return IN_CONTAINER;
	return CONTAINMENT_UNKNOWN;
}
