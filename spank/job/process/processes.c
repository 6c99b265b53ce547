#include "processes.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"

#define PROC_FILE_MAX ((size_t)16 << 20)

/* Fields of /proc/PID/stat, counted from the one after the name. */
enum {
	STAT_STATE,
	STAT_PARENT,
	STAT_SESSION = 3,
	STAT_FLAGS = 6,
	STAT_MAJOR_FAULTS = 9,
	STAT_CHILDREN_MAJOR_FAULTS,
	STAT_USER,
	STAT_SYSTEM,
	STAT_CHILDREN_USER,
	STAT_CHILDREN_SYSTEM,
	STAT_THREADS = 17,
	STAT_START = 19,
	STAT_PAGES = 21,
	STAT_ENVIRONMENT = 47,
	STAT_COUNT
};

/* Bits of STAT_FLAGS, which the kernel calls PF_EXITING and PF_FORKNOEXEC. */
enum { FLAG_EXITING = 0x4, FLAG_FORKED = 0x40 };

int process_open(pid_t pid, const char *name, int flags)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return open(path, flags | O_CLOEXEC);
}

char *process_read(pid_t pid, const char *name)
{
	AUTO_CLOSE int fd = process_open(pid, name, O_RDONLY);

	return fd < 0 ? NULL : fd_read_all(fd, PROC_FILE_MAX, NULL);
}

void process_read_list(struct list *list, pid_t pid, const char *name)
{
	AUTO_CLOSE int fd = process_open(pid, name, O_RDONLY);

	list_read(list, fd);
}

const char *process_field(const char *text, const char *label)
{
	for (const char *line = text; line; line = strchr(line, '\n')) {
		line += *line == '\n';

		const char *rest = text_after(line, label);

		if (rest && *rest == ':')
			return rest + 1 + strspn(rest + 1, " \t");
	}
	return "";
}

struct process_link process_link(pid_t pid, const char *name)
{
	AUTO_FREE char *path = memory_format("/proc/%d/%s", pid, name);
	struct process_link link = { "" };

	if (readlink(path, link.text, sizeof(link.text) - 1) < 0)
		*link.text = '\0';
	return link;
}

bool process_list_directory(struct list *names, pid_t pid, const char *name)
{
	AUTO_FREE char *path = memory_format("/proc/%d/%s", pid, name);
	DIR *directory = opendir(path);

	if (!directory)
		return false;
	for (const struct dirent *entry; (entry = readdir(directory));)
		if (*entry->d_name != '.')
			list_add(names, "%s/%s", name, entry->d_name);
	closedir(directory);
	return true;
}

/* NSpid has a pid for each PID namespace, the innermost last. */
pid_t process_pid_seen_by(pid_t pid, pid_t viewer)
{
	AUTO_FREE char *status = process_read(pid, "status");
	AUTO_FREE char *viewers_status = process_read(viewer, "status");
	const char *pids = process_field(status, "NSpid");
	const char *viewers = process_field(viewers_status, "NSpid");
	uint32_t seen = (uint32_t)pid;
	uint32_t unused;

	while ((viewers = text_scan_number(viewers, &unused)) &&
	       (pids = text_scan_number(pids, &seen))) {
		viewers += *viewers == '\t';
		pids += *pids == '\t';
	}
	return (pid_t)seen;
}

pid_t process_inner_pid(pid_t pid)
{
	return process_pid_seen_by(pid, pid);
}

bool process_parse(struct process *process, pid_t pid, char *text)
{
	/* The name may hold anything, brackets too. */
	const char *name = strchr(text, '(');
	char *rest = strrchr(text, ')');
	const char *fields[STAT_COUNT];

	if (!name || !rest || rest[1] != ' ')
		return false;
	*rest = '\0';
	rest += 2;
	for (int i = 0; i < STAT_COUNT; i++)
		if (!rest || !(fields[i] = strsep(&rest, " ")))
			return false;

	const uint64_t flags = strtoull(fields[STAT_FLAGS], NULL, 10);

	*process = (struct process){
		.pid = pid,
		.parent = (pid_t)strtol(fields[STAT_PARENT], NULL, 10),
		.session = (pid_t)strtol(fields[STAT_SESSION], NULL, 10),
		.start = strtoull(fields[STAT_START], NULL, 10),
		.cpu = strtoull(fields[STAT_USER], NULL, 10) +
		       strtoull(fields[STAT_SYSTEM], NULL, 10),
		.children_cpu = strtoull(fields[STAT_CHILDREN_USER], NULL, 10) +
				strtoull(fields[STAT_CHILDREN_SYSTEM], NULL, 10),
		.major_faults = strtoull(fields[STAT_MAJOR_FAULTS], NULL, 10) +
				strtoull(fields[STAT_CHILDREN_MAJOR_FAULTS], NULL, 10),
		.is_exiting = (flags & FLAG_EXITING) && strcmp(fields[STAT_THREADS], "1") == 0,
		.is_fork = flags & FLAG_FORKED,
		.pages = strtoull(fields[STAT_PAGES], NULL, 10),
		.environment_at = strtoull(fields[STAT_ENVIRONMENT], NULL, 10),
		.state = fields[STAT_STATE][0],
	};
	text_copy(process->name, sizeof(process->name), name + 1);
	/* A process whose first thread has ended looks dead, though the others run on. */
	return fields[STAT_STATE][0] != 'Z' || strcmp(fields[STAT_THREADS], "1") != 0;
}

bool process_describe(struct process *process, pid_t pid)
{
	AUTO_CLOSE int fd = process_open(pid, "stat", O_RDONLY);
	char text[1024] = "";

	return fd >= 0 && read(fd, text, sizeof(text) - 1) > 0 && process_parse(process, pid, text);
}

char process_state(pid_t pid)
{
	struct process now;

	if (!process_describe(&now, pid))
		return '\0';
	return now.state;
}

bool process_runs(const struct process *process)
{
	struct process now;

	if (process_describe(&now, process->pid))
		return now.start == process->start;

	/* With hidepid, one that has become setuid or the like can only be signalled. */
	AUTO_CLOSE int directory = process_open(process->pid, "", O_PATH);

	return fstat(directory, &(struct stat){ 0 }) < 0 && kill(process->pid, 0) == 0;
}

int64_t process_age_ms(const struct process *process)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000 -
	       (int64_t)process->start * 1000 / sysconf(_SC_CLK_TCK);
}

int process_by_pid(const void *one, const void *other)
{
	return ((const struct process *)one)->pid - ((const struct process *)other)->pid;
}

int process_by_age(const void *one, const void *other)
{
	const uint64_t start = ((const struct process *)one)->start;
	const uint64_t others = ((const struct process *)other)->start;

	return start == others ? process_by_pid(one, other) : start < others ? -1 : 1;
}

static void add(struct processes *processes, pid_t pid)
{
	struct process process = { .pid = pid };

	if (process_describe(&process, pid) || process_runs(&(struct process){ .pid = pid }))
		*ARRAY_ADD(processes->items, processes->count) = process;
}

static struct processes sorted(struct processes processes)
{
	if (!processes.items)
		processes.items = memory_resize(NULL, 1, sizeof(struct process));
	qsort(processes.items, processes.count, sizeof(struct process), process_by_pid);
	return processes;
}

struct processes processes_list(void)
{
	const uid_t uid = getuid();
	struct processes all = { 0 };
	DIR *proc = opendir("/proc");

	for (const struct dirent *entry; proc && (entry = readdir(proc));) {
		struct stat st;
		uint32_t pid;

		if (text_to_number(entry->d_name, &pid) &&
		    fstatat(dirfd(proc), entry->d_name, &st, 0) == 0 && st.st_uid == uid)
			add(&all, (pid_t)pid);
	}
	if (proc)
		closedir(proc);
	return sorted(all);
}

void process_read_pids(struct pids *pids, const char *path)
{
	AUTO_FREE char *text = fd_read_path(AT_FDCWD, path, PROC_FILE_MAX, NULL);
	uint32_t pid;

	for (const char *next = text; next && (next = text_scan_number(next, &pid));
	     next += strspn(next, " \n"))
		if (pid != 0) /* as a cgroup lists a process of another PID namespace */
			*ARRAY_ADD(pids->items, pids->count) = (pid_t)pid;
}

/* Each thread has children of its own. Returns false if the kernel does not list them. */
static bool add_children(struct processes *processes, pid_t parent)
{
	AUTO_FREE char *pattern = memory_format("/proc/%d/task/*/children", parent);
	AUTO_PIDS struct pids children = { 0 };
	glob_t lists;

	if (glob(pattern, GLOB_NOSORT, NULL, &lists) != 0)
		return false;
	for (size_t i = 0; i < lists.gl_pathc; i++)
		process_read_pids(&children, lists.gl_pathv[i]);
	for (size_t i = 0; i < children.count; i++)
		add(processes, children.items[i]);
	globfree(&lists);
	return true;
}

static struct processes below_by_scan(pid_t ancestor)
{
	AUTO_PROCESSES struct processes all = processes_list();
	struct processes below = { 0 };

	for (size_t i = 0; i < all.count; i++)
		if (processes_descends(&all, &all.items[i], ancestor))
			add(&below, all.items[i].pid);
	return sorted(below);
}

/* By the kernel's lists of children, or hundreds of connections would each scan all the others. */
struct processes processes_below(pid_t ancestor)
{
	struct processes below = { 0 };

	if (!add_children(&below, ancestor))
		return below_by_scan(ancestor);
	for (size_t i = 0; i < below.count; i++)
		add_children(&below, below.items[i].pid);
	return sorted(below);
}

const struct process *processes_find(const struct processes *processes, pid_t pid)
{
	const struct process wanted = { .pid = pid };

	return bsearch(&wanted, processes->items, processes->count, sizeof(wanted), process_by_pid);
}

bool processes_descends(const struct processes *processes, const struct process *process,
			pid_t ancestor)
{
	/* The list is not taken at one instant, so reused pids could form a loop. */
	for (size_t hops = 0; process && hops < processes->count; hops++) {
		if (process->parent == ancestor)
			return true;
		process = processes_find(processes, process->parent);
	}
	return false;
}
