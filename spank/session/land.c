#include "land.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "namespaces.h"

int land_join(const struct target *target, struct error *err)
{
	if (target->facts.in_container && namespaces_join(target) < 0)
		return error_set(err, "cannot enter %s: %s", target->facts.place, strerror(errno));
	sched_setaffinity(0, sizeof(target->facts.cpus), &target->facts.cpus);
	return 0;
}

int land_process(const struct target *target, const char *directory, struct error *err)
{
	sigset_t signals;

	/* The processes that wait outside a PID namespace must outlast the program's signals. */
	sigfillset(&signals);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	if (land_join(target, err) < 0)
		return -1;
	if (!directory || chdir(directory) < 0)
		land_in_directory(target);
	land_take_limits(target);
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	return sigprocmask(SIG_UNBLOCK, &signals, NULL);
}

int land_in_directory(const struct target *target)
{
	if (*target->facts.directory && chdir(target->facts.directory) == 0)
		return 0;
	return fchdir(target->fds[TARGET_DIRECTORY]) < 0 ? chdir("/") : 0;
}

int land_in_chosen_directory(const char *directory, struct error *err)
{
	if (chdir(directory) == 0)
		return 0;
	return error_set(
		err,
		"cannot enter %s: %s; give -C a path as the job sees it, absolute or from the task's directory",
		directory, strerror(errno));
}

void land_take_limits(const struct target *target)
{
	umask(target->facts.umask);
	for (int resource = 0; resource < RLIM_NLIMITS; resource++)
		setrlimit(resource, &target->facts.limits[resource]);
}
