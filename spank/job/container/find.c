#include "find.h"

#include <fcntl.h>
#include <string.h>

#include "common/slurm/step.h"
#include "common/util/fd.h"
#include "common/util/variables.h"
#include "common/variables/job_variables.h"
#include "containment.h"
#include "facts.h"
#include "spank/job/process/programs.h"
#include "spank/job/process/snapshot.h"

/* How long a batch script may take to run its first command. */
#define SCRIPT_START_MS 500

static bool has_step(const struct found *found, uint32_t step)
{
	for (size_t i = 0; i < found->count; i++)
		if (found->containers[i].step == step)
			return true;
	return false;
}

/* Steps may share a container, as under Pyxis's --container-name. */
static void add_container(struct found *found, const struct job_process *member)
{
	AUTO_CLOSE int mounts = process_open(member->process.pid, "ns/mnt", O_RDONLY);

	for (size_t i = 0; i < found->count; i++) {
		AUTO_CLOSE int its_mounts =
			process_open(found->containers[i].process.pid, "ns/mnt", O_RDONLY);

		if (fd_is_same_file(mounts, its_mounts))
			return;
	}
	if (found->count < FOUND_MAX && !has_step(found, member->step))
		found->containers[found->count++] = *member;
}

/* A step is no descendant of the session that ran its srun, but has its variables. */
static bool came_from_a_session(const struct list *environment)
{
	const char *session_of = variables_get(environment, JOB_VARIABLES_SESSION_OF);
	const char *job = variables_get(environment, "SLURM_JOB_ID");

	/* The job itself may come from a session in another. */
	return session_of && job && strcmp(session_of, job) == 0;
}

/* What holds for all of a step. A job may have thousands of processes, but has few steps. */
struct step_facts {
	uint32_t step;
	const struct job_process *new_script; /* a batch script that has only just begun, or NULL */
	bool is_left_out;
	bool has_task_before_exec; /* while Pyxis makes a container, helpers of its own run in it */
	struct sign variable;
};

static struct step_facts look_at_step(uint32_t step, const struct job_processes *in_job,
				      struct purpose purpose)
{
	AUTO_LIST struct list environment = { 0 };
	struct step_facts facts = { .step = step };
	const struct job_process *first = NULL;
	pid_t first_hidden = 0;

	for (size_t i = 0; i < in_job->count; i++) {
		const struct job_process *member = &in_job->items[i];

		if (member->step != step || member->is_server)
			continue;
		facts.has_task_before_exec |=
			member->process.is_fork && programs_is_stepd(&member->process);
		if (member->is_hidden && !first_hidden)
			first_hidden = member->process.pid;
		else if (!member->is_hidden && !first)
			first = member;
	}
	if (first) {
		/* hidepid hides a task until its exec. */
		facts.has_task_before_exec |= first_hidden && first_hidden < first->process.pid;
		snapshot_environment(&environment, first->process.pid);
		if (step == STEP_BATCH && process_age_ms(&first->process) < SCRIPT_START_MS)
			facts.new_script = first;
	}
	facts.variable = signs_in_environment(environment.items);
	facts.is_left_out = purpose.kind == PURPOSE_STEP ? step != purpose.step :
							   came_from_a_session(&environment);
	return facts;
}

static void add_host_process(struct found *found, const struct job_process *member,
			     uint32_t own_step)
{
	size_t known = 0;

	if (member->step == STEP_EXTERN)
		return;
	if (!found->on_host.process.pid && member->step != own_step)
		found->on_host = *member;
	if (!step_is_named(member->step) &&
	    (!found->latest_task.process.pid || member->step > found->latest_task.step))
		found->latest_task = *member;
	while (known < found->step_count && found->steps[known] != member->step)
		known++;
	if (known == found->step_count && known < FOUND_MAX)
		found->steps[found->step_count++] = member->step;
	if (!found->has_srun_for_container && programs_is_srun(&member->process))
		found->has_srun_for_container = *signs_in_command(member->process.pid).text;
}

static void sort_in(struct found *found, struct job_process *closed,
		    const struct job_process *member, uint32_t own_step)
{
	const struct process_facts facts = facts_of(&member->process);
	const enum containment place = containment_of(&facts);

	if (place == IN_CONTAINER)
		add_container(found, member);
	else if (place == CONTAINMENT_UNKNOWN && facts.root_mount == LOOK_OTHER)
		*closed = *member;
	else if (facts_may_bring_container(&member->process, place))
		found->unknown = *member;
	if (place == ON_HOST)
		add_host_process(found, member, own_step);
}

struct found find_containers(const struct job_context *job, struct purpose purpose)
{
	AUTO_JOB_PROCESSES struct job_processes in_job = job_processes_list(job->id);
	struct step_facts step = { .step = STEP_NONE };
	struct job_process closed = { 0 }; /* setuid or unreadable, and not on the host */
	struct found found = { 0 };

	for (size_t i = 0; i < in_job.count; i++) {
		const struct job_process *member = &in_job.items[i];

		if (has_step(&found, member->step) || member->is_server)
			continue;
		if (member->step != step.step)
			step = look_at_step(member->step, &in_job, purpose);
		if (step.is_left_out)
			continue;
		if (*step.variable.text)
			found.variable = step.variable;
		if (step.has_task_before_exec || member == step.new_script)
			found.unknown = *member;
		if (!step.has_task_before_exec)
			sort_in(&found, &closed, member, job->step);
	}
	/* A hidden container counts, or a session might land in another. A runtime's helper does
	 * not. */
	if (closed.process.pid && !(found.unknown.process.pid && found.unknown.step == closed.step))
		add_container(&found, &closed);
	return found;
}
