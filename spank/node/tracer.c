#include "tracer.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/search.h"
#include "common/util/text.h"
#include "frames.h"
#include "spank/job/debugger.h"
#include "spank/job/process/children.h"
#include "spank/job/process/snapshot.h"

#define OUTPUT_MAX ((size_t)64 << 20)
#define PY_SPY_TRIES 3
#define IN_KERNEL_MS 1000 /* how long a process may stay in state D before it counts as stuck */

/* A tool's descriptors. Those between stderr and these two are for the library; see target.h. */
enum { FD_WAKER_READ = ENTER_TARGET_FD + 1, FD_WAKER_WRITE, FD_COUNT };

/* What a forked child is about to exec. */
struct launch {
	struct list argv;
	int fds[FD_COUNT]; /* fds[n] becomes descriptor n; -1 is /dev/null */
};

/*
 * An image that FUSE serves shows its files only within the container's user namespace. So a tool
 * joins that one, and still sees the host's files. Of the capabilities that joining grants, exec
 * keeps only the ambient ones.
 */
static int join_user_namespace(const struct target *target)
{
	const int user_namespace = target->fds[TARGET_OUTER_USER];
	static const unsigned long needed[] = { CAP_SYS_ADMIN, CAP_SYS_CHROOT, CAP_SYS_PTRACE };
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	if (user_namespace < 0)
		return 0;
	if (setns(user_namespace, CLONE_NEWUSER) < 0 || syscall(SYS_capget, &header, sets) < 0)
		return -1;
	sets[0].inheritable = sets[0].permitted;
	if (syscall(SYS_capset, &header, sets) < 0)
		return -1;
	for (size_t i = 0; i < COUNT_OF(needed); i++)
		if (prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, needed[i], 0, 0) < 0)
			return -1;
	return 0;
}

/* py-spy finds a container's files itself. With --nonblocking it never stops the process. */
static int prepare_py_spy(struct launch *launch, struct target *target)
{
	list_add_all(&launch->argv,
		     (char *const[]){ "dump", "--nonblocking", "--json", "--pid", NULL });
	list_add(&launch->argv, "%d", target->facts.pid);
	return join_user_namespace(target);
}

/*
 * eu-stack opens a process's libraries by their paths, which on the host are other files. So it is
 * loaded on the host, and the library moves it into the container, as for a lent rsync.
 */
static int prepare_eu_stack(struct launch *launch, struct target *target)
{
	const pid_t pid = target->facts.pid;

	list_add_all(&launch->argv, (char *const[]){ "-1", "-m", "-s", "-p", NULL });
	list_add(&launch->argv, "%d", target->facts.in_container ? process_inner_pid(pid) : pid);
	if (!target->facts.in_container)
		return 0;
	/* The owner of a user namespace may trace in it from the host, so this grants nothing. */
	target->facts.may_trace = true;
	/* A rank may keep its own CPUs busy. */
	sched_getaffinity(0, sizeof(target->facts.cpus), &target->facts.cpus);
	text_copy(target->facts.place, sizeof(target->facts.place), "the container");
	launch->fds[ENTER_STDOUT_FD] = fd_take(&launch->fds[STDOUT_FILENO]);
	launch->fds[ENTER_TARGET_FD] = target_offer(target);
	setenv("LD_PRELOAD", ENTER_LIBRARY, 1);
	setenv(ENTER_AT_ONCE, "1", 1);
	setenv(ENTER_IF_LINKED, "dwfl_begin", 1);
	return launch->fds[ENTER_TARGET_FD] < 0 ? -1 : 0;
}

/*
 * gdb needs its own files after it has started, so it stays on the host. It reads a container's
 * files by joining that mount namespace, if it may. Nobody may join a setuid runtime's.
 */
static int prepare_gdb(struct launch *launch, struct target *target)
{
	const pid_t pid = target->facts.pid;

	list_add_all(&launch->argv, (char *const[]){ "-nx", "-batch", "-iex=set auto-load off",
						     "-iex=set print frame-arguments none",
						     "-ex=backtrace 256", NULL });
	list_add(&launch->argv, "-pid=%d", pid);
	if (target->facts.in_container && target->fds[TARGET_OUTER_USER] < 0) {
		list_add(&launch->argv, "-iex=set sysroot /proc/%d/root", pid);
		list_add(&launch->argv, "/proc/%d/exe", pid);
	}
	return join_user_namespace(target);
}

/* In order of preference. eu-stack is quicker than gdb, and stops only one thread. */
static const struct tool {
	const char *name;
	bool is_native;
	int tries; /* py-spy can fail if the stack changes as it reads */
	int (*prepare)(struct launch *launch, struct target *target);
	void (*parse)(struct list *frames, char *output);
} tools[] = {
	{ "py-spy", false, PY_SPY_TRIES, prepare_py_spy, frames_from_py_spy },
	{ "eu-stack", true, 1, prepare_eu_stack, frames_from_eu_stack },
	{ "gdb", true, 1, prepare_gdb, frames_from_gdb },
};

/* child_start() cannot serve, since a child of posix_spawn() can join no namespace. */
static _Noreturn void become_tool(const struct tool *tool, struct launch *launch, pid_t pid)
{
	const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	struct target target;
	sigset_t none;

	sigemptyset(&none);
	target_init(&target);
	if (snapshot_place(&target, pid) == 0 && tool->prepare(launch, &target) == 0) {
		/* Out of the way first, or placing one descriptor could overwrite the next. */
		for (int fd = 0; fd < FD_COUNT; fd++)
			launch->fds[fd] = fcntl(launch->fds[fd] < 0 ? nothing : launch->fds[fd],
						F_DUPFD_CLOEXEC, FD_COUNT);
		for (int fd = 0; fd < FD_COUNT; fd++)
			dup2(launch->fds[fd], fd);
		/* The process would stay stopped while the tool downloads symbols. */
		unsetenv("DEBUGINFOD_URLS");
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		sigprocmask(SIG_SETMASK, &none, NULL);
		execv(launch->argv.items[0], launch->argv.items);
	}
	text_print(launch->fds[STDERR_FILENO], "cannot start: %s", strerror(errno));
	_exit(EXIT_FAILURE);
}

/*
 * A tracer attaches by sending SIGSTOP, which takes effect if the tracer then dies. So the kernel
 * is told to send `pid` SIGCONT when this pipe closes, and the tool holds both its ends. That works
 * even if all our processes get SIGKILL at once. A `pid` of 0 turns it off.
 */
static int wake_on_close(const int *waker, pid_t pid)
{
	for (int end = 0; end < 2; end++)
		if (fcntl(waker[end], F_SETSIG, SIGCONT) < 0 ||
		    fcntl(waker[end], F_SETOWN, pid) < 0 || fcntl(waker[end], F_SETFL, O_ASYNC) < 0)
			return -1;
	return 0;
}

/* The first line of a tool's complaint, with placeholders for the pid and for addresses. */
static char *generalize(const char *complaint, pid_t pid)
{
	char *general = memory_format("%s", "");

	for (const char *next = complaint; *next && *next != '\n';) {
		char *end;
		const bool is_number = isdigit((unsigned char)*next);
		const unsigned long number = strtoul(next, &end, text_after(next, "0x") ? 16 : 10);
		const int length =
			is_number ? (int)(end - next) : (int)strcspn(next, "0123456789\n");

		if (text_after(next, "0x"))
			memory_append(&general, "ADDRESS");
		else if (is_number && number == (unsigned long)pid)
			memory_append(&general, "PID");
		else
			memory_append(&general, "%.*s", length, next);
		next += length;
	}
	return general;
}

static int run_tool(struct list *frames, const struct tool *tool, const char *program, pid_t pid,
		    int64_t deadline, struct error *err)
{
	AUTO_CLOSE int signals = children_adopt();
	AUTO_CLOSE int output = fd_from_bytes("", 0);
	AUTO_CLOSE int errors = fd_from_bytes("", 0);
	int waker[2] = { -1, -1 };
	int status = 0;
	/* A process that somebody has stopped must stay stopped. */
	const bool is_ready = signals >= 0 && output >= 0 && errors >= 0 &&
			      pipe2(waker, O_CLOEXEC) == 0 &&
			      wake_on_close(waker, process_state(pid) == 'T' ? 0 : pid) == 0;
	AUTO_CLOSE int waker_read = waker[0];
	AUTO_CLOSE int waker_write = waker[1];
	pid_t child = is_ready ? fork() : -1;

	if (child < 0)
		return error_set(err, "cannot start %s: %s; see the job's ulimit -u and -n",
				 tool->name, strerror(errno));
	if (child == 0) {
		struct launch launch = { .fds = { -1, output, errors, -1, -1, -1, waker_read,
						  waker_write } };

		list_add(&launch.argv, "%s", program);
		become_tool(tool, &launch, pid);
	}

	const bool has_ended = children_await(signals, &child, &status, deadline);

	children_end(signals, 0);
	if (!has_ended)
		return error_set(err, "%s did not finish in %d s", tool->name,
				 (tool->is_native ? TRACER_NATIVE_MS : TRACER_PYTHON_MS) / 1000);
	if (status > 128 && status < 128 + NSIG)
		return error_set(err, "%s was killed by signal %d", tool->name, status - 128);
	/* The tool has let go, and a program may have a handler for SIGCONT. */
	if (process_state(pid) != 'T')
		wake_on_close(waker, 0);

	AUTO_FREE char *printed = fd_read_all(output, OUTPUT_MAX, NULL);
	AUTO_FREE char *complaint = fd_read_all(errors, OUTPUT_MAX, NULL);

	/* Not by its status: eu-stack fails if it cannot unwind the outermost frame. */
	tool->parse(frames, printed);
	if (frames->count > 0)
		return 0;

	AUTO_FREE char *reason = generalize(complaint ? complaint : "", pid);

	return error_set(err, "%s failed: %s", tool->name, *reason ? reason : "it found no frame");
}

/* A native tool would wait for such a process to stop, which it cannot. */
static bool is_stuck_in_kernel(pid_t pid)
{
	const int64_t deadline = clock_now() + IN_KERNEL_MS;

	while (process_state(pid) == 'D') {
		if (clock_now() >= deadline)
			return true;
		clock_sleep(LOOK_AGAIN_MS);
	}
	return false;
}

bool tracer_is_python(pid_t pid)
{
	AUTO_FREE char *maps = process_read(pid, "maps");

	return maps && strcasestr(maps, "python");
}

/* Returns -1 if /proc shows why no tool can read the process. The tools' own words mislead. */
static int check_readable(const struct process *process, bool is_native, struct error *err)
{
	AUTO_CLOSE int memory = process_open(process->pid, "mem", O_RDONLY);

	if (!process_runs(process))
		return error_set(err, "it has just ended");
	if (memory < 0 && debugger_yama_scope() > 0)
		return error_set(
			err,
			"Yama (ptrace_scope %u) or a setuid program forbids tracing it; up to scope 2, a container with a user namespace lifts Yama's ban",
			debugger_yama_scope());
	if (memory < 0)
		return error_set(err, "%s may not be traced, as it is setuid or not dumpable",
				 process->name);

	AUTO_FREE char *status = process_read(process->pid, "status");

	if (!is_native && !tracer_is_python(process->pid))
		return error_set(err, "%s is not Python; use --native", process->name);
	if (is_native && strtol(process_field(status, "TracerPid"), NULL, 10) != 0)
		return error_set(err, "a debugger is attached to it; detach that one first");
	return 0;
}

int tracer_read(struct list *frames, const struct process *process, bool is_native,
		struct error *err)
{
	const int64_t deadline = clock_now() + (is_native ? TRACER_NATIVE_MS : TRACER_PYTHON_MS);
	const char *path = getenv("PATH");
	bool has_tool = false;

	if (is_native && is_stuck_in_kernel(process->pid))
		return error_set(err, "it is stuck in the kernel");
	for (const struct tool *tool = tools; tool < tools + COUNT_OF(tools); tool++) {
		AUTO_FREE char *program = path && tool->is_native == is_native ?
						  search_program(path, tool->name) :
						  NULL;

		has_tool |= program != NULL;
		for (int i = 0; program && i < tool->tries; i++) {
			if (run_tool(frames, tool, program, process->pid, deadline, err) == 0)
				return 0;
			if (clock_now() >= deadline || check_readable(process, is_native, err) < 0)
				return -1;
		}
	}
	if (has_tool)
		return -1;
	return error_set(
		err, "%s",
		is_native ?
			"neither eu-stack nor gdb is in your PATH on the node; install elfutils or gdb, as by conda install elfutils" :
			"py-spy is not in your PATH on the node; get it by pip install --user py-spy, or use --native for C and C++");
}
