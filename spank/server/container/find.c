#include "spank/server/container/find.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/slurm/step.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "spank/server/container/files.h"
#include "spank/server/container/snapshot.h"

#define SRUN_LAUNCH_MS 2000 /* how long an srun may take before its step shows on the node */
#define SCRIPT_START_MS 500 /* and a batch script, before it has run its first command */

enum standing { ON_HOST, BESIDE_PAYLOAD, PAYLOAD, HIDDEN };

/* A runtime's own helpers, such as an init or a FUSE driver, run programs of the host's. */
static bool runs_program_in(pid_t pid, int root)
{
	AUTO_CLOSE int program = process_open(pid, "exe", O_PATH);
	AUTO_FREE char *path = files_inside_path(program);

	if (!path)
		return false;

	AUTO_CLOSE int inside = files_open(root, path, O_PATH);

	return fd_is_same_file(program, inside) || strstr(path, " (deleted)");
}

/* Namespaces alone mislead: Apptainer's parent process has its own, on the host's files. */
static enum standing standing_of(pid_t pid)
{
	AUTO_CLOSE int root = process_open(pid, "root", O_PATH);

	if (root < 0 && errno == EACCES)
		return snapshot_mounts(pid) == MOUNTS_OTHER ? HIDDEN : ON_HOST;

	AUTO_CLOSE int its_shell = files_open(root, "/bin/sh", O_PATH);
	AUTO_CLOSE int our_shell = open("/bin/sh", O_PATH | O_CLOEXEC);

	if (its_shell < 0 || fd_is_same_file(its_shell, our_shell))
		return ON_HOST;
	return runs_program_in(pid, root) ? PAYLOAD : BESIDE_PAYLOAD;
}

static int64_t age_ms(const struct process *process)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000 -
	       (int64_t)process->start * 1000 / sysconf(_SC_CLK_TCK);
}

static bool may_bring_a_container(const struct process *process)
{
	if (snapshot_is_runtime(process->name))
		return true;
	if (strcmp(process->name, "slurm_script") == 0)
		return age_ms(process) < SCRIPT_START_MS;
	return strcmp(process->name, "srun") == 0 && age_ms(process) < SRUN_LAUNCH_MS;
}

static bool is_listed(const struct found *found, const struct job_process *member)
{
	AUTO_CLOSE int mounts = process_open(member->process.pid, "ns/mnt", O_RDONLY);

	for (size_t i = 0; i < found->count; i++) {
		const struct job_process *listed = &found->containers[i];
		AUTO_CLOSE int its_mounts = process_open(listed->process.pid, "ns/mnt", O_RDONLY);

		if (listed->step == member->step || fd_is_same_file(mounts, its_mounts))
			return true;
	}
	return false;
}

/* A step is no descendant of the session that ran its srun, but its environment names our port. */
static bool came_from_a_session(const struct server *server, pid_t pid)
{
	AUTO_LIST struct list its = { 0 };
	AUTO_LIST struct list jobs = { 0 };
	uint32_t port;

	snapshot_environment(&its, pid);

	const char *connection = variables_get(&its, "SSH_CONNECTION");
	const char *last = connection ? strrchr(connection, ' ') : NULL;

	if (!last || !text_to_number(last + 1, &port) || port != server->port)
		return false;
	/* The job itself may come from a session in another, which had the same port. */
	list_read(&jobs, server->task.job_environment);

	const char *submitted_by = variables_get(&jobs, "SSH_CONNECTION");

	return !submitted_by || strcmp(submitted_by, connection) != 0;
}

/* What holds for all of a step. A job may have thousands of processes, but has few steps. */
struct step_facts {
	uint32_t step;
	bool is_left_out;
	bool has_task_before_exec; /* while Pyxis makes a container, helpers of its own run in it */
};

static struct step_facts facts_of(uint32_t step, const struct job_processes *in_job,
				  const struct server *server, struct purpose purpose)
{
	struct step_facts facts = { .step = step };
	pid_t first = 0;

	for (size_t i = 0; i < in_job->count; i++) {
		const struct job_process *member = &in_job->items[i];

		if (member->step != step)
			continue;
		facts.is_left_out |= member->is_attach_server;
		facts.has_task_before_exec |=
			member->is_hidden || strcmp(member->process.name, "slurmstepd") == 0;
		if (!first && !text_after(member->process.name, "devssh"))
			first = member->process.pid;
	}
	facts.is_left_out |= purpose.kind == PURPOSE_STEP ? step != purpose.step :
							    came_from_a_session(server, first);
	return facts;
}

struct found find_containers(const struct server *server, struct purpose purpose)
{
	AUTO_JOB_PROCESSES struct job_processes in_job = job_processes_list(server->job);
	struct step_facts step = { .step = STEP_NONE };
	struct found found = { 0 };
	const struct job_process *hidden = NULL;

	for (size_t i = 0; i < in_job.count && found.count < FOUND_MAX; i++) {
		const struct job_process *member = &in_job.items[i];

		if (member->step != step.step)
			step = facts_of(member->step, &in_job, server, purpose);
		if (step.is_left_out || text_after(member->process.name, "devssh"))
			continue;
		if (step.has_task_before_exec) {
			found.starting = *member;
			continue;
		}

		const enum standing standing = standing_of(member->process.pid);

		if (standing == PAYLOAD && !is_listed(&found, member))
			found.containers[found.count++] = *member;
		if (standing == HIDDEN && !hidden && !is_listed(&found, member))
			hidden = member;
		if (standing == BESIDE_PAYLOAD || may_bring_a_container(&member->process))
			found.starting = *member;
		if (standing == ON_HOST && !found.on_host.process.pid &&
		    member->step != server->step && member->step != STEP_EXTERN)
			found.on_host = *member;
	}
	/* It counts, lest a session land elsewhere; unless it is a runtime's own helper. */
	if (hidden && !(found.starting.process.pid && found.starting.step == hidden->step) &&
	    found.count < FOUND_MAX && !is_listed(&found, hidden))
		found.containers[found.count++] = *hidden;
	return found;
}
