#include "wrapper.h"

#include <string.h>

#include "common/util/memory.h"
#include "common/util/variables.h"

/* In clock ticks, of which /proc has 100 to the second. */
#define REAL_WORK 500
#define SOME_WORK 100
#define FAR_MORE 10

/* Its PATH begins with a directory that the other's lacks. */
static bool is_activated(const struct seen_process *one, const struct seen_process *other)
{
	const char *path = variables_get(&one->environment, "PATH");
	const char *others = variables_get(&other->environment, "PATH");

	if (!path || !others)
		return false;

	AUTO_FREE char *first = memory_format(":%.*s:", (int)strcspn(path, ":"), path);
	AUTO_FREE char *all = memory_format(":%s:", others);

	return !strstr(all, first);
}

bool wrapper_is_program(const struct seen_process *seen)
{
	return seen->process.pid && !seen->is_script;
}

bool wrapper_has_worked(const struct seen_process *seen)
{
	return seen->process.cpu >= SOME_WORK;
}

static bool does_the_work(const struct seen_process *one, const struct seen_process *other)
{
	return !wrapper_has_worked(other) &&
	       one->process.cpu > SOME_WORK + FAR_MORE * other->process.cpu;
}

bool wrapper_of(const struct seen_process *parent, const struct seen_process *below)
{
	const uint64_t cpu = parent->process.cpu;

	if (parent->is_script)
		return true;
	/* A wrapper sleeps, and hands its environment on. */
	if (parent->process.state == 'R' ||
	    below->environment.count < parent->environment.count / 2)
		return false;
	/* As under multiprocessing, where the parent may only wait for its workers. */
	if (parent->has_workers && !is_activated(below, parent))
		return false;
	if (parent->waits)
		return cpu < REAL_WORK || cpu < below->process.cpu || is_activated(below, parent);
	/* It waits in an event loop, or is a server. A server's terminals have their own sessions. */
	return below->process.session == parent->process.session &&
	       (is_activated(below, parent) || does_the_work(below, parent));
}

bool wrapper_is_monitor_of(const struct seen_process *newer, const struct seen_process *older)
{
	return is_activated(older, newer) && does_the_work(older, newer);
}

bool wrapper_outranks(const struct seen_process *one, const struct seen_process *other)
{
	if (is_activated(one, other) != is_activated(other, one))
		return is_activated(one, other);
	/* Twice, so that two of a size do not take turns. */
	return one->process.pages > 2 * other->process.pages;
}
