#include "job_processes.h"

#include <fts.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "cgroup.h"
#include "common/proto/attach.h"
#include "common/slurm/step.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "programs.h"
#include "snapshot.h"

#define STEP_LABEL "/step_"
#define STEPD_TITLE "slurmstepd: ["

/* A part of a heterogeneous step is named as in 0+1. */
static bool step_after(uint32_t *step, const char *text, const char *label)
{
	const char *found = text ? strstr(text, label) : NULL;

	if (!found)
		return false;
	found += strlen(label);

	AUTO_FREE char *id = memory_format("%.*s", (int)strcspn(found, "/]+ "), found);

	return step_parse(step, id);
}

static void add_pid(struct job_processes *in_job, pid_t pid, uint32_t step)
{
	struct job_process member = { .process.pid = pid, .step = step };

	if (!process_describe(&member.process, pid)) {
		member =
			(struct job_process){ .process.pid = pid, .step = step, .is_hidden = true };
		if (!process_runs(&member.process))
			return;
	} else if (kill(pid, 0) < 0 && programs_is_stepd(&member.process)) {
		/* slurmstepd is root's. A task that has yet to exec is ours. */
		return;
	}
	*ARRAY_ADD(in_job->items, in_job->count) = member;
}

static void add_cgroup(struct job_processes *in_job, const char *directory, uint32_t step)
{
	AUTO_FREE char *path = memory_format("%s/cgroup.procs", directory);
	AUTO_PIDS struct pids pids = { 0 };

	process_read_pids(&pids, path);
	for (size_t i = 0; i < pids.count; i++)
		add_pid(in_job, pids.items[i], step);
}

/* A cgroup also lists processes that /proc hides, or that have another uid, as under Podman. */
static bool list_by_cgroup(struct job_processes *in_job)
{
	AUTO_FREE char *tracking = cgroup_directory("freezer");
	AUTO_FREE char *job = tracking ? memory_format("%s", tracking) : cgroup_directory(NULL);
	uint32_t step;

	if (!job)
		return false;
	*strstr(job, STEP_LABEL) = '\0';

	/* With FTS_NOSTAT, fts trusts a count of subdirectories that a new step outdates. */
	FTS *tree = fts_open((char *const[]){ job, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, NULL);

	if (!tree)
		return false;
	for (const FTSENT *entry; (entry = fts_read(tree));)
		if (entry->fts_info == FTS_D && step_after(&step, entry->fts_path, STEP_LABEL))
			add_cgroup(in_job, entry->fts_path, step);
	fts_close(tree);
	return in_job->count > 0;
}

/*
 * A task's step is in the title of its slurmstepd, as in "slurmstepd: [12.0]". If /proc hides that
 * parent, or a daemon has left it, the process's own environment tells.
 */
static bool step_of_task(uint32_t *step, const struct process *task, uint32_t job)
{
	AUTO_FREE char *label = memory_format(STEPD_TITLE "%u.", job);
	AUTO_FREE char *title = process_read(task->parent, "cmdline");
	AUTO_LIST struct list environment = { 0 };

	if (title && text_after(title, STEPD_TITLE))
		return step_after(step, title, label);
	snapshot_environment(&environment, task->pid);

	const char *step_id = variables_get(&environment, "SLURM_STEP_ID");

	return variables_number(&environment, "SLURM_JOB_ID", 0) == job &&
	       step_parse(step, step_id ? step_id : "batch");
}

/* A devsshd does not descend from slurmstepd, but its arguments name its job and step. */
static bool describe_server(struct job_process *member, uint32_t job)
{
	AUTO_LIST struct list argv = { 0 };

	process_read_list(&argv, member->process.pid, "cmdline");

	const char *its_step = variables_get(&argv, "--step");

	member->is_server = variables_number(&argv, "--job", 0) == job && its_step &&
			    step_parse(&member->step, its_step);
	member->holds = variables_get(&argv, "--devssh-hold") ?
				variables_number(&argv, "--task", RANK_NONE) :
				RANK_NONE;
	member->is_attach_server = member->is_server && variables_get(&argv, "--" ATTACH_OPTION);
	return member->is_server;
}

static bool is_top_of_job(struct job_process *top, uint32_t job)
{
	if (own_program_of(top->process.pid) == OWN_SERVER)
		return describe_server(top, job);
	return step_of_task(&top->step, &top->process, job);
}

static void list_by_ancestry(struct job_processes *in_job, uint32_t job)
{
	AUTO_PROCESSES struct processes all = processes_list();

	for (size_t i = 0; i < all.count; i++) {
		struct job_process top = { .process = all.items[i] };

		if (processes_find(&all, top.process.parent) || !is_top_of_job(&top, job))
			continue;

		AUTO_PROCESSES struct processes below = processes_below(top.process.pid);

		*ARRAY_ADD(in_job->items, in_job->count) = top;
		for (size_t j = 0; j < below.count; j++)
			*ARRAY_ADD(in_job->items, in_job->count) =
				(struct job_process){ .process = below.items[j], .step = top.step };
	}
}

static void mark_descendants(struct job_processes *in_job, pid_t ancestor)
{
	AUTO_PROCESSES struct processes below = processes_below(ancestor);

	for (size_t i = 0; i < in_job->count; i++)
		if (processes_find(&below, in_job->items[i].process.pid))
			in_job->items[i].is_below_own = true;
}

static void mark_step(struct job_processes *in_job, uint32_t step)
{
	for (size_t i = 0; i < in_job->count; i++)
		if (in_job->items[i].step == step)
			in_job->items[i].is_in_own_step = true;
}

/* A process is older than all that it started, so its descendants come after it. */
static void mark_own(struct job_processes *in_job, uint32_t job)
{
	for (size_t i = 0; i < in_job->count; i++) {
		struct job_process *member = &in_job->items[i];
		const pid_t pid = member->process.pid;

		member->own = own_program_of(pid);
		if (member->own == OWN_SERVER &&
		    own_program_of(member->process.parent) != OWN_SERVER)
			describe_server(member, job);
		if (member->is_below_own || (member->own != OWN_SERVER && member->own != OWN_NODE))
			continue;
		mark_descendants(in_job, pid);
		/* An attach step has its server before its task has reached the exec. */
		if (member->is_attach_server ||
		    (member->own == OWN_NODE && !step_is_named(member->step)))
			mark_step(in_job, member->step);
	}
}

struct job_processes job_processes_list_all(uint32_t job)
{
	struct job_processes in_job = { 0 };

	if (!list_by_cgroup(&in_job))
		list_by_ancestry(&in_job, job);
	if (in_job.count > 0)
		qsort(in_job.items, in_job.count, sizeof(*in_job.items), process_by_age);
	mark_own(&in_job, job);
	return in_job;
}

struct job_processes job_processes_list(uint32_t job)
{
	struct job_processes in_job = job_processes_list_all(job);
	size_t kept = 0;

	for (size_t i = 0; i < in_job.count; i++) {
		const struct job_process *member = &in_job.items[i];

		if (member->is_server ||
		    (member->own == OWN_NONE && !member->is_below_own && !member->is_in_own_step))
			in_job.items[kept++] = *member;
	}
	in_job.count = kept;
	return in_job;
}
