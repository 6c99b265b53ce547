#include "containment.h"

#include "spank/job/process/programs.h"

bool containment_is_runtime(const char *name)
{
	return programs_named(name) == PROGRAM_RUNTIME;
}

enum containment containment_of(const struct process_facts *facts)
{
	/* Namespaces say nothing: sites and runtimes make them around the host's own files. */
	if (facts->root == LOOK_HOSTS ||
	    (facts->root == LOOK_FAILED && facts->root_mount == LOOK_HOSTS))
		return containment_is_runtime(facts->name) ? CONTAINMENT_UNKNOWN : ON_HOST;
	if (facts->root == LOOK_FAILED)
		return CONTAINMENT_UNKNOWN;
	/* One that runs a host's program is a runtime's helper, in a half-made container. */
	if (facts->program == LOOK_OTHER ||
	    (facts->is_idle && programs_named(facts->name) == PROGRAM_INIT))
		return IN_CONTAINER;
	return CONTAINMENT_UNKNOWN;
}
