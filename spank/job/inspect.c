#include "inspect.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "debugger.h"
#include "spank/job/container/home.h"
#include "spank/job/process/files.h"
#include "spank/job/process/processes.h"
#include "spank/job/ranks/running_program.h"

#define LIBC_MAX ((size_t)64 << 20)
#define OLDEST_GLIBC_MINOR 28 /* that VS Code's server runs on */

static bool glibc_minor(uint32_t *minor, int root, const char *directory)
{
	static const char label[] = "release version 2.";
	AUTO_FREE char *path = memory_format("%s/libc.so.6", directory);
	AUTO_CLOSE int fd = files_open(root, path, O_RDONLY | O_NONBLOCK);
	size_t length;
	AUTO_FREE char *bytes = fd < 0 ? NULL : fd_read_all(fd, LIBC_MAX, &length);
	const char *banner = bytes ? memmem(bytes, length, label, strlen(label)) : NULL;

	return banner && text_scan_number(banner + strlen(label), minor);
}

static void inspect_glibc(int out, int root)
{
	static const char *const directories[] = {
		"/lib/x86_64-linux-gnu",
		"/lib/aarch64-linux-gnu",
		"/lib/powerpc64le-linux-gnu",
		"/lib64",
		"/usr/lib",
	};
	uint32_t minor = 0;

	for (size_t i = 0; i < COUNT_OF(directories) && minor == 0; i++)
		glibc_minor(&minor, root, directories[i]);
	if (minor == 0)
		text_print(
			out,
			"warn there is no glibc, which the servers of most IDEs need; for those, use an image with glibc 2.28 or newer");
	else if (minor < OLDEST_GLIBC_MINOR)
		text_print(
			out,
			"warn glibc 2.%u is too old for VS Code and Cursor; use an image with 2.28 or newer",
			minor);
	else
		text_print(out, "ok glibc is 2.%u", minor);
}

static void inspect_program(int out, int root, const char *name, const char *path)
{
	AUTO_FREE char *directories = memory_format("%s", path ? path : "/usr/bin:/bin");

	for (char *rest = directories; rest;) {
		AUTO_FREE char *candidate = memory_format("%s/%s", strsep(&rest, ":"), name);
		AUTO_CLOSE int fd = files_open(root, candidate, O_PATH);

		if (fd >= 0) {
			text_print(out, "ok %s is %s", name, candidate);
			return;
		}
	}
	text_print(
		out,
		"warn there is no %s in the job's PATH, and VS Code and Cursor need it; install it in the image",
		name);
}

static void inspect_home(int out, const struct target *target, const char *home)
{
	const struct home_facts facts = home_look(target);
	const char *problem = NULL;

	if (!facts.exists)
		problem = "does not exist, so an IDE cannot install its server";
	else if (!facts.is_writable)
		problem = "is not writable, so an IDE cannot install its server";
	else if (!facts.is_from_host)
		problem = "ends with the job, so an IDE must install its server each time";
	if (problem)
		text_print(
			out,
			"warn the home, %s, %s; mount a directory there (with Pyxis, add --container-mount-home)",
			home, problem);
	else
		text_print(out, "ok the home, %s, is writable and outlives the job", home);
}

static bool runs_as_root(pid_t pid)
{
	AUTO_FREE char *map = process_read(pid, "uid_map");
	char *rest = map;

	return map && strtoul(map, &rest, 10) == 0 && strtoul(rest, NULL, 10) == getuid();
}

static const char *yama_remedy(uint32_t scope, const struct target *target)
{
	if (scope > 2)
		return "only the admin can change that";
	if (target->fds[TARGET_OUTER_USER] < 0)
		return "run it in a container with a user namespace, or start the program from the session";
	return "ptrace=no or " DEBUGGER_OPT_OUT
	       "=no is set, so be root in the container (with Pyxis, --container-remap-root), or start the program from the session";
}

static void inspect_yama(int out, const struct target *target)
{
	const uint32_t scope = debugger_yama_scope();

	if (scope == 0 || target->facts.may_trace || (scope < 3 && runs_as_root(target->facts.pid)))
		text_print(out, "ok Yama does not keep a debugger from attaching to the task");
	else
		text_print(
			out,
			"warn Yama (ptrace_scope %u) refuses gdb -p and py-spy on the task, which is no child of the session; %s",
			scope, yama_remedy(scope, target));
}

void inspect_target(const struct job_context *job, struct target *target, int out)
{
	AUTO_LIST struct list environment = { 0 };
	const int root = target->fds[TARGET_ROOT];

	running_program_follow(target, job);
	list_read(&environment, target->fds[TARGET_ENVIRONMENT]);

	const char *path = variables_get(&environment, "PATH");

	text_print(out, "ok sessions land in %s", target->facts.place);
	inspect_yama(out, target);
	/* A FUSE root shows its files only inside its user namespace. */
	setns(target->fds[TARGET_OUTER_USER], CLONE_NEWUSER);
	inspect_glibc(out, root);
	inspect_program(out, root, "bash", path);
	inspect_program(out, root, "tar", path);
	inspect_home(out, target, home_path(target, &environment));
}
