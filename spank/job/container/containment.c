#include "containment.h"

#include <string.h>

#include "common/util/text.h"

static bool is_among(const char *name, const char *const *names)
{
	while (*names && strcmp(name, *names) != 0)
		names++;
	return *names;
}

bool containment_is_runtime(const char *name)
{
	static const char *const runtimes[] = { "apptainer",	"singularity", "starter",
						"starter-suid", "ch-run",      "podman",
						"crun",		"runc",	       "docker",
						"enroot",	"bwrap",       NULL };

	return is_among(name, runtimes) || text_after(name, "enroot-") || text_after(name, "runc:");
}

enum containment containment_of(const struct process_facts *facts)
{
	/* All that runs in an Apptainer instance which has no program. */
	static const char *const inits[] = { "appinit", "sinit", NULL };

	/* Namespaces say nothing: sites and runtimes make them around the host's own files. */
	if (facts->root == LOOK_HOSTS ||
	    (facts->root == LOOK_FAILED && facts->root_mount == LOOK_HOSTS))
		return containment_is_runtime(facts->name) ? CONTAINMENT_UNKNOWN : ON_HOST;
	if (facts->root == LOOK_FAILED)
		return CONTAINMENT_UNKNOWN;
	/* With a program of the host's, it is a runtime's helper, and the container may be half
	 * made. */
	if (facts->program == LOOK_OTHER || (facts->is_idle && is_among(facts->name, inits)))
		return IN_CONTAINER;
	return CONTAINMENT_UNKNOWN;
}
