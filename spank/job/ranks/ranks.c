#include "ranks.h"

#include <string.h>

#include "common/util/memory.h"
#include "held.h"
#include "program_search.h"
#include "rank_choice.h"
#include "spank/job/container/containment.h"
#include "spank/job/container/facts.h"
#include "spank/job/process/programs.h"

/* Several slurmds may share a machine. Only the top process tells: mpirun passes the name on. */
static bool is_of_other_node(const struct rank_candidate *candidate, const char *node)
{
	return candidate->parent == NO_PARENT && *candidate->facts.node &&
	       strcmp(candidate->facts.node, node) != 0;
}

/* slurmstepd's own children, as opposed to a daemon that has left its parent. */
static bool is_unknown_task(const struct rank_candidate *candidate, const struct process *process)
{
	return candidate->parent == NO_PARENT && process->session != process->pid &&
	       candidate->facts.numbers[BY_SRUN].rank == RANK_NONE;
}

static void set_number(struct ranked_process *item, struct rank_number number)
{
	/* A script may have inherited the size of the step from which it was submitted. */
	const bool is_script = number.by == BY_SRUN && step_is_named(item->member.step);

	item->rank = number.rank;
	item->world = is_script ? RANK_NONE : number.world;
	item->by = number.by;
}

static void add_held(struct ranks *ranks, struct rank_choice *choice,
		     const struct job_process *server)
{
	AUTO_HELD struct held_task task = held_ask(server);

	for (size_t i = 0; i < task.count; i++) {
		struct ranked_process *item = ARRAY_ADD(ranks->items, ranks->count);

		*item = (struct ranked_process){ .member = *server, .held_port = task.port };
		memcpy(item->member.process.name, task.ranks[i].program,
		       sizeof(task.ranks[i].program));
		set_number(item, task.ranks[i].number);
	}
	/* What a failed task has left behind does not take its place. */
	for (size_t i = 0; task.count > 0 && i < choice->count; i++)
		if (choice->items[i].facts.numbers[BY_SRUN].rank == server->holds)
			choice->items[i].facts.numbers[BY_SRUN].rank = RANK_NONE;
}

static void add_step(struct ranks *ranks, const struct job_processes *in_job, uint32_t step,
		     const char *node, bool has_ranks)
{
	AUTO_RANK_CHOICE struct rank_choice choice = { 0 };
	const size_t first = ranks->count;

	for (size_t i = 0; i < in_job->count; i++) {
		const struct job_process *member = &in_job->items[i];
		const struct process *process = &member->process;

		if (member->step != step || member->is_server)
			continue;

		const struct rank_candidate *added =
			rank_choice_add(&choice, process, launchers_read(process->pid));

		if (is_of_other_node(added, node))
			choice.count--;
		else
			*ARRAY_ADD(ranks->items, ranks->count) = (struct ranked_process){
				.member = *member,
				.rank = RANK_NONE,
				.is_unknown = has_ranks && is_unknown_task(added, process)
			};
	}
	if (!has_ranks)
		return;

	const size_t first_held = ranks->count;

	for (size_t i = 0; i < in_job->count; i++) {
		const struct job_process *member = &in_job->items[i];

		if (member->step == step && member->is_server && member->holds != RANK_NONE)
			add_held(ranks, &choice, member);
	}
	rank_choice_make(&choice);
	for (size_t i = first; i < first_held; i++) {
		const struct rank_number chosen = choice.items[i - first].chosen;

		if (chosen.rank != RANK_NONE &&
		    !programs_is_mpi_daemon(&ranks->items[i].member.process))
			set_number(&ranks->items[i], chosen);
	}
}

/* Beside steps, a script is no rank. Nor is an srun or a lone command for which it has set RANK. */
static void keep_launched(struct ranked_process *items, size_t count)
{
	size_t launched = 0;

	for (size_t i = 0; i < count; i++) {
		items[i].is_unknown = false;
		if (items[i].rank != RANK_NONE &&
		    (items[i].by == BY_SRUN || programs_is_srun(&items[i].member.process)))
			items[i].rank = RANK_NONE;
		launched += items[i].rank != RANK_NONE;
	}
	for (size_t i = 0; launched == 1 && i < count; i++)
		if (items[i].by == BY_TORCH)
			items[i].rank = RANK_NONE;
}

static bool is_first_of_step(const struct job_processes *in_job, size_t index)
{
	for (size_t i = index; i-- > 0;)
		if (in_job->items[i].step == in_job->items[index].step)
			return false;
	return true;
}

struct ranks ranks_list(const struct job_context *job, uint32_t step)
{
	AUTO_JOB_PROCESSES struct job_processes in_job = job_processes_list(job->id);
	struct ranks ranks = { 0 };

	for (size_t i = 0; i < in_job.count; i++) {
		const uint32_t its = in_job.items[i].step;
		const size_t before = ranks.count;

		if (its == STEP_EXTERN || !is_first_of_step(&in_job, i))
			continue;
		add_step(&ranks, &in_job, its, job->node, step == STEP_NONE || its == step);
		if (step == STEP_NONE && step_is_named(its) && ranks.count > before)
			keep_launched(ranks.items + before, ranks.count - before);
	}
	return ranks;
}

static enum containment place_of_process(const struct process *process)
{
	const struct process_facts facts = facts_of(process);

	return containment_of(&facts);
}

int ranks_find_program(struct job_process *program, const struct job_process *rank,
		       struct error *err)
{
	const enum containment own = place_of_process(&rank->process);
	const struct process *unknown = own == CONTAINMENT_UNKNOWN ? &rank->process : NULL;
	const struct process *oldest = NULL;

	*program = *rank;
	if (rank->is_server)
		return error_set(err, "it has failed, and is held");
	if (own == IN_CONTAINER)
		return 0;

	AUTO_PROCESSES struct processes below = processes_below(rank->process.pid);

	for (size_t i = 0; i < below.count; i++) {
		const struct process *process = &below.items[i];
		const enum containment place = place_of_process(process);

		if (place == IN_CONTAINER && (!oldest || process->start < oldest->start))
			oldest = process;
		else if (facts_may_bring_container(process, place))
			unknown = process;
	}
	if (oldest)
		program->process = *oldest;
	else if (unknown)
		return error_set(
			err,
			"its container is still starting, or cannot be seen (%s); try again soon, or name its node or step instead",
			unknown->name);
	return 0;
}

int ranks_running_program(struct process *program, const struct job_process *rank,
			  struct error *err)
{
	struct job_process first;
	const int result = ranks_find_program(&first, rank, err);

	*program = first.process;
	if (result < 0)
		return -1;

	AUTO_SEEN struct seen_process seen =
		program_search(program->pid, program->start, SEARCH_PID);

	if (seen.process.pid)
		*program = seen.process;
	return 0;
}
