#include "usage.h"

#include <linux/major.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

#include "common/proto/node.h"
#include "common/util/list.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/timeouts.h"
#include "spank/job/process/job_processes.h"
#include "tcp_traffic.h"

#define NS_PER_MS 1000000

struct reading {
	struct usage usage;
	uint64_t cpu_ns, children_ticks;
	uint64_t tcp_users_ns; /* the CPU time of those that have a TCP socket */
	uint32_t *tcp_inodes;
	size_t tcp_count;
};

/* What one process has open. */
struct open_files {
	bool are_unreadable;
	bool has_tcp, has_uncounted_socket, has_device;
};

static bool has_argument(pid_t pid, const char *word)
{
	AUTO_LIST struct list argv = { 0 };

	process_read_list(&argv, pid, "cmdline");
	return list_has(&argv, word);
}

/* Every sshd, a stranger's too, has a server's stderr. A session has its own. */
static bool writes_to_journal(const struct job_processes *in_job, pid_t pid)
{
	const struct process_link own = process_link(pid, "fd/2");

	for (size_t i = 0; i < in_job->count; i++)
		if (in_job->items[i].is_server && *own.text && *own.text != '/' &&
		    strcmp(own.text, process_link(in_job->items[i].process.pid, "fd/2").text) == 0)
			return true;
	return false;
}

/* What has NODE_PROGRAM among its arguments is the srun of one of our steps. */
static bool is_ours(const struct job_processes *in_job, const struct job_process *member)
{
	const pid_t pid = member->process.pid;

	return member->own != OWN_NONE ||
	       (member->is_below_own &&
		(writes_to_journal(in_job, pid) || has_argument(pid, NODE_PROGRAM)));
}

/* The kernel tells this of any process, even one that /proc hides. */
static uint64_t cpu_ns_of(pid_t pid)
{
	struct timespec used = { 0 };
	clockid_t clock;

	if (clock_getcpuclockid(pid, &clock) == 0)
		clock_gettime(clock, &used);
	return (uint64_t)used.tv_sec * 1000 * NS_PER_MS + (uint64_t)used.tv_nsec;
}

/* No count shows the work of a GPU, another accelerator, or an RDMA adapter. */
static bool works_unseen(const struct stat *st)
{
	const unsigned int kind = major(st->st_rdev);
	const bool is_terminal = kind == TTY_MAJOR || kind == TTYAUX_MAJOR ||
				 (kind >= UNIX98_PTY_SLAVE_MAJOR &&
				  kind < UNIX98_PTY_SLAVE_MAJOR + UNIX98_PTY_MAJOR_COUNT);

	/* Among the others are /dev/null, and the /dev/fuse and /dev/net/tun of containers. */
	return S_ISCHR(st->st_mode) && !is_terminal && kind != MEM_MAJOR && kind != MISC_MAJOR;
}

static void note_socket(struct reading *reading, struct open_files *files, const char *path,
			uint32_t inode)
{
	char protocol[32] = "";

	if (getxattr(path, "system.sockprotoname", protocol, sizeof(protocol) - 1) < 0)
		return;
	if (text_after(protocol, "TCP")) {
		*ARRAY_ADD(reading->tcp_inodes, reading->tcp_count) = inode;
		files->has_tcp = true;
	} else if (!text_after(protocol, "UNIX") && !text_after(protocol, "NETLINK")) {
		files->has_uncounted_socket = true;
	}
}

static struct open_files look_at_files(struct reading *reading, pid_t pid)
{
	AUTO_LIST struct list fds = { 0 };
	struct open_files files = { .are_unreadable = !process_list_directory(&fds, pid, "fd") };

	for (size_t i = 0; i < fds.count; i++) {
		const struct process_link link = process_link(pid, fds.items[i]);
		const char *socket = text_after(link.text, "socket:[");
		AUTO_FREE char *path = memory_format("/proc/%d/%s", pid, fds.items[i]);
		struct stat st;
		uint32_t inode;

		if (socket && text_scan_number(socket, &inode))
			note_socket(reading, &files, path, inode);
		/* The name spares us a look at the user's filesystems, which may hang. */
		else if (strstr(link.text, "/dev/") && stat(path, &st) == 0 && works_unseen(&st))
			files.has_device = true;
	}
	return files;
}

/* Returns false for a process that is ending: /proc no longer tells whose it is. */
static bool add_process(struct reading *reading, const struct job_process *member)
{
	struct process process = member->process;
	const struct open_files files = look_at_files(reading, process.pid);
	AUTO_FREE char *io = process_read(process.pid, "io");
	const uint64_t cpu_ns = cpu_ns_of(process.pid);
	uint64_t *counts = reading->usage.counts;

	if (member->is_hidden ? cpu_ns == 0 :
				!process_describe(&process, process.pid) || process.is_exiting)
		return false;
	reading->cpu_ns += cpu_ns;
	reading->children_ticks += process.children_cpu;
	counts[USAGE_READ] += strtoull(process_field(io, "rchar"), NULL, 10) +
			      process.major_faults * (uint64_t)getpagesize();
	counts[USAGE_WRITTEN] += strtoull(process_field(io, "wchar"), NULL, 10);
	if (!io || files.are_unreadable || files.has_uncounted_socket)
		counts[USAGE_UNSEEN_NS] += cpu_ns;
	if (files.has_tcp)
		reading->tcp_users_ns += cpu_ns;
	if (files.has_device || process.state == 'D')
		reading->usage.awaits_device = true;
	return true;
}

/* NULL if the parent is not in the job. `in_job` is sorted by pid. */
static const struct job_process *parent_of(const struct job_processes *in_job,
					   const struct job_process *member)
{
	const struct job_process wanted = { .process.pid = member->process.parent };

	return bsearch(&wanted, in_job->items, in_job->count, sizeof(wanted), process_by_pid);
}

/* Until its exec, the task of one of our own steps looks like any other. */
static bool is_starting_task(const struct job_process *member)
{
	return member->process.is_fork && !member->is_below_own &&
	       process_age_ms(&member->process) < TASK_LAUNCH_MS;
}

static void add_processes(struct reading *reading, const struct job_processes *in_job)
{
	AUTO_FREE bool *ours = memory_resize(NULL, in_job->count + 1, sizeof(*ours));
	AUTO_FREE bool *adopts = memory_resize(NULL, in_job->count + 1, sizeof(*adopts));

	for (size_t i = 0; i < in_job->count; i++) {
		const struct job_process *member = &in_job->items[i];

		ours[i] = is_ours(in_job, member);
		adopts[i] = false;
		if (member->own == OWN_NODE && has_argument(member->process.pid, "exec"))
			reading->usage.runs_exec_all = true;
	}
	for (size_t i = 0; i < in_job->count; i++) {
		const struct job_process *member = &in_job->items[i];
		const struct job_process *parent = parent_of(in_job, member);

		if (ours[i] || (!parent && is_starting_task(member)) ||
		    !add_process(reading, member) || (parent && !ours[parent - in_job->items]))
			continue;
		reading->usage.counts[USAGE_ROOTS] +=
			member->process.start + (uint64_t)member->process.pid;
		if (parent)
			adopts[parent - in_job->items] = true;
	}
	/* A process of ours that has adopted what a session left also reaps its orphans. */
	for (size_t i = 0; i < in_job->count; i++)
		if (adopts[i])
			reading->children_ticks += in_job->items[i].process.children_cpu;
}

struct usage usage_read(uint32_t job)
{
	AUTO_JOB_PROCESSES struct job_processes in_job = job_processes_list_all(job);
	struct reading reading = { 0 };
	uint64_t *counts = reading.usage.counts;

	if (in_job.count > 0)
		qsort(in_job.items, in_job.count, sizeof(*in_job.items), process_by_pid);
	add_processes(&reading, &in_job);
	counts[USAGE_CPU_MS] = reading.cpu_ns / NS_PER_MS +
			       reading.children_ticks * 1000 / (uint64_t)sysconf(_SC_CLK_TCK);

	const int64_t traffic = tcp_traffic(reading.tcp_inodes, reading.tcp_count);

	if (traffic >= 0)
		counts[USAGE_TCP] = (uint64_t)traffic;
	else
		counts[USAGE_UNSEEN_NS] += reading.tcp_users_ns;
	free(reading.tcp_inodes);
	return reading.usage;
}
