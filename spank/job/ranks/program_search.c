#include "program_search.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "spank/job/container/containment.h"
#include "spank/job/container/facts.h"
#include "spank/job/process/programs.h"
#include "spank/job/process/snapshot.h"

#define LOOKS_MAX 64 /* a script may have thousands of children */
#define CHILDREN_MAX 16
#define THREADS_MAX 32
#define SCRIPT_KIB_MAX (64 << 10)

struct search {
	enum search_kind kind;
	int looks_left;
};

void program_search_forget(struct seen_process *seen)
{
	list_free(&seen->environment);
}

static void take(struct seen_process *to, struct seen_process *from)
{
	program_search_forget(to);
	*to = *from;
	*from = (struct seen_process){ 0 };
}

/* Every shell handles SIGCHLD. So does a program with data loaders, but that has threads. */
bool program_search_is_script(pid_t pid)
{
	AUTO_FREE char *status = process_read(pid, "status");

	return (strtoull(process_field(status, "SigCgt"), NULL, 16) >> (SIGCHLD - 1) & 1) &&
	       strtoul(process_field(status, "Threads"), NULL, 10) == 1 &&
	       strtoul(process_field(status, "VmRSS"), NULL, 10) < SCRIPT_KIB_MAX;
}

/* Whether the thread sleeps in a function of the kernel's whose name holds `part`. */
static bool sleeps_in(pid_t thread, const char *part)
{
	AUTO_FREE char *function = process_read(thread, "wchan");

	return function && strstr(function, part);
}

/* Programs in Go and Rust start children from any thread, while the first waits for that one. */
static struct pids children_of(pid_t parent, bool *are_awaited)
{
	AUTO_LIST struct list threads = { 0 };
	struct pids children = { 0 };

	process_list_directory(&threads, parent, "task");
	for (size_t i = 0; i < threads.count && i < THREADS_MAX; i++) {
		AUTO_FREE char *path =
			memory_format("/proc/%d/%s/children", parent, threads.items[i]);
		const pid_t thread = (pid_t)strtol(basename(threads.items[i]), NULL, 10);
		const size_t before = children.count;

		process_read_pids(&children, path);
		if (children.count > before && sleeps_in(thread, "do_wait") &&
		    (thread == parent || sleeps_in(parent, "futex")))
			*are_awaited = true;
	}
	return children;
}

static bool pipes_into(pid_t writer, pid_t reader)
{
	AUTO_CLOSE int output = process_open(writer, "fd/1", O_PATH);
	AUTO_CLOSE int input = process_open(reader, "fd/0", O_PATH);
	struct stat st;

	return fstat(input, &st) == 0 && S_ISFIFO(st.st_mode) && fd_is_same_file(output, input);
}

static bool run_one_file(pid_t one, pid_t other)
{
	const struct process_link file = process_link(one, "exe");

	return *file.text && strcmp(file.text, process_link(other, "exe").text) == 0;
}

/* NOLINTBEGIN(misc-no-recursion): LOOKS_MAX bounds it. */
static void find(struct seen_process *found, const struct process *process, bool is_task,
		 struct search *search);

/* Takes the newest child that leads to a program, but no monitor or lesser part of a pipeline. */
static void find_among(struct seen_process *found, const struct pids *children,
		       struct search *search)
{
	bool in_pipeline = true;

	for (size_t i = children->count;
	     i-- > 0 && children->count - i <= CHILDREN_MAX && search->looks_left > 0;) {
		AUTO_SEEN struct seen_process next = { 0 };
		struct process child;

		in_pipeline =
			!wrapper_is_program(found) ||
			(in_pipeline && pipes_into(children->items[i], children->items[i + 1]));
		if (!in_pipeline &&
		    (programs_is_srun(&found->process) || wrapper_has_worked(found)))
			return;
		if (process_describe(&child, children->items[i]))
			find(&next, &child, false, search);
		if (!found->process.pid || (wrapper_is_program(&next) &&
					    (!wrapper_is_program(found) ||
					     (in_pipeline ? wrapper_outranks(&next, found) :
							    wrapper_is_monitor_of(found, &next)))))
			take(found, &next);
	}
}

static void find(struct seen_process *found, const struct process *process, bool is_task,
		 struct search *search)
{
	search->looks_left--;
	if (search->kind == SEARCH_HOST && facts_root(process->pid) != LOOK_HOSTS)
		return;

	AUTO_SEEN struct seen_process below = { 0 };
	AUTO_SEEN struct seen_process own = { .process = *process,
					      .is_script = program_search_is_script(process->pid) };
	AUTO_PIDS struct pids children = children_of(process->pid, &own.waits);
	/* A program that has written over its environment may have a child that has not. */
	const bool is_intact =
		snapshot_environment(&own.environment, process->pid) || search->kind == SEARCH_PID;

	find_among(&below, &children, search);
	own.has_workers = children.count > 1 && run_one_file(process->pid, below.process.pid);
	if (below.process.pid && (!is_intact || wrapper_of(&own, &below)))
		take(found, &below);
	/* A fork, such as a subshell or a data loader, shows only what its parent began with. */
	else if (is_intact && (is_task || !process->is_fork))
		take(found, &own);
}
/* NOLINTEND(misc-no-recursion) */

struct seen_process program_search(pid_t task, uint64_t start, enum search_kind kind)
{
	struct search search = { .kind = kind, .looks_left = LOOKS_MAX };
	struct seen_process found = { 0 };
	struct process process;

	if (process_describe(&process, task) && process.start == start)
		find(&found, &process, true, &search);
	return found;
}
