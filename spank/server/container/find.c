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
#include "spank/server/container/files.h"
#include "spank/server/container/snapshot.h"

#define SRUN_LAUNCH_MS 2000 /* how long an srun may take before its step shows on the node */
#define SCRIPT_START_MS 500 /* and a batch script, before it has run its first command */

enum standing { ON_HOST, BESIDE_PAYLOAD, PAYLOAD, HIDDEN };

/* A runtime's own helpers, such as an init or a FUSE driver, run programs of the host's. */
static bool runs_program_in(pid_t pid, int root)
{
	AUTO_CLOSE int program = process_open(pid, "exe", O_PATH);
	AUTO_FREE char *path = view_inside_path(program);

	if (!path)
		return false;

	AUTO_CLOSE int inside = view_open(root, path, O_PATH);

	return fd_is_same_file(program, inside) || strstr(path, " (deleted)");
}

/* Namespaces alone mislead: Apptainer's parent process has its own, on the host's files. */
static enum standing standing_of(pid_t pid)
{
	AUTO_CLOSE int root = process_open(pid, "root", O_PATH);

	if (root < 0 && errno == EACCES)
		return capture_mounts(pid) == MOUNTS_OTHER ? HIDDEN : ON_HOST;

	AUTO_CLOSE int its_shell = view_open(root, "/bin/sh", O_PATH);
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
	if (capture_is_runtime(process->name))
		return true;
	if (strcmp(process->name, "slurm_script") == 0)
		return age_ms(process) < SCRIPT_START_MS;
	return strcmp(process->name, "srun") == 0 && age_ms(process) < SRUN_LAUNCH_MS;
}

static bool is_listed(const struct survey *survey, const struct resident *resident)
{
	AUTO_CLOSE int mounts = process_open(resident->process.pid, "ns/mnt", O_RDONLY);

	for (size_t i = 0; i < survey->count; i++) {
		const struct resident *listed = &survey->containers[i];
		AUTO_CLOSE int its_mounts = process_open(listed->process.pid, "ns/mnt", O_RDONLY);

		if (listed->step == resident->step || fd_is_same_file(mounts, its_mounts))
			return true;
	}
	return false;
}

static bool is_attach_step(const struct census *census, uint32_t step)
{
	for (size_t i = 0; i < census->count; i++)
		if (census->items[i].step == step && census->items[i].is_attach_server)
			return true;
	return false;
}

/* While Pyxis makes a container, helpers of its own run in it. */
static bool has_task_before_exec(const struct census *census, uint32_t step)
{
	for (size_t i = 0; i < census->count; i++)
		if (census->items[i].step == step &&
		    strcmp(census->items[i].process.name, "slurmstepd") == 0)
			return true;
	return false;
}

/* A step is no descendant of the session that ran its srun, but inherits word of our port. */
static bool came_from_a_session(const struct server *server, pid_t pid)
{
	AUTO_LIST struct list its = { 0 };
	AUTO_LIST struct list jobs = { 0 };
	uint32_t port;

	capture_environment(&its, pid);

	const char *connection = list_get(&its, "SSH_CONNECTION");
	const char *last = connection ? strrchr(connection, ' ') : NULL;

	if (!last || !text_to_number(last + 1, &port) || port != server->port)
		return false;
	/* The job itself may come from a session in another, which had the same port. */
	list_read(&jobs, server->task.job_environment);

	const char *submitted_by = list_get(&jobs, "SSH_CONNECTION");

	return !submitted_by || strcmp(submitted_by, connection) != 0;
}

struct survey survey_take(const struct server *server, struct wish wish)
{
	AUTO_CENSUS struct census census = census_take(server);
	struct survey survey = { 0 };
	const struct resident *hidden = NULL;

	for (size_t i = 0; i < census.count && survey.count < SURVEY_MAX; i++) {
		const struct resident *resident = &census.items[i];

		if ((wish.kind == WISH_STEP && resident->step != wish.step) ||
		    text_after(resident->process.name, "devssh") ||
		    is_attach_step(&census, resident->step) ||
		    (wish.kind != WISH_STEP && came_from_a_session(server, resident->process.pid)))
			continue;
		if (has_task_before_exec(&census, resident->step)) {
			survey.starting = *resident;
			continue;
		}

		const enum standing standing = standing_of(resident->process.pid);

		if (standing == PAYLOAD && !is_listed(&survey, resident))
			survey.containers[survey.count++] = *resident;
		if (standing == HIDDEN && !hidden && !is_listed(&survey, resident))
			hidden = resident;
		if (standing == BESIDE_PAYLOAD || may_bring_a_container(&resident->process))
			survey.starting = *resident;
		if (standing == ON_HOST && !survey.on_host.process.pid &&
		    resident->step != server->step && resident->step != STEP_EXTERN)
			survey.on_host = *resident;
	}
	/* It counts, lest a session land elsewhere; unless it is a runtime's own helper. */
	if (hidden && !(survey.starting.process.pid && survey.starting.step == hidden->step) &&
	    survey.count < SURVEY_MAX && !is_listed(&survey, hidden))
		survey.containers[survey.count++] = *hidden;
	return survey;
}
