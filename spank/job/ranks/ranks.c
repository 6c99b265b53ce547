#include "ranks.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "rank_choice.h"
#include "spank/job/container/containment.h"
#include "spank/job/container/facts.h"

/* A program that sets its title writes over the start of its environment, and may spare the rest. */
static const char *value_in(const char *bytes, size_t length, const char *name)
{
	AUTO_FREE char *label = memory_format("%s=", name);

	for (const char *item = bytes; item < bytes + length; item += strlen(item) + 1)
		if (text_after(item, label))
			return item + strlen(label);
	return NULL;
}

static uint32_t number_in(const char *bytes, size_t length, const char *name)
{
	const char *value = value_in(bytes, length, name);
	uint32_t number;

	return value && text_to_number(value, &number) ? number : RANK_NONE;
}

/* False if it is another node's, as where several slurmds share a machine. */
static bool look(struct rank_facts *facts, const struct process *process, const char *node)
{
	AUTO_CLOSE int fd = process_open(process->pid, "environ", O_RDONLY);
	size_t length = 0;
	AUTO_FREE char *read = fd < 0 ? NULL : fd_read_all(fd, LIST_BYTES_MAX, &length);
	const char *bytes = read ? read : "";
	const char *its_node = value_in(bytes, length, "SLURMD_NODENAME");

	*facts = (struct rank_facts){ process->pid, process->parent,
				      number_in(bytes, length, "SLURM_PROCID"),
				      number_in(bytes, length, "RANK"),
				      number_in(bytes, length, "LOCAL_RANK") };
	return !its_node || strcmp(its_node, node) == 0;
}

static bool has_parent_among(const struct rank_facts *facts, size_t index)
{
	for (size_t i = index; i-- > 0;)
		if (facts[i].pid == facts[index].parent)
			return true;
	return false;
}

/* slurmstepd's own children, as opposed to a daemon that has left its parent. */
static bool is_unknown_task(const struct rank_facts *facts, size_t index,
			    const struct process *process)
{
	return facts[index].procid == RANK_NONE && process->session != process->pid &&
	       !has_parent_among(facts, index);
}

static void add_step(struct ranks *ranks, const struct job_processes *in_job, uint32_t step,
		     const char *node, bool has_ranks)
{
	AUTO_FREE struct rank_facts *facts = memory_resize(NULL, in_job->count, sizeof(*facts));
	AUTO_FREE uint32_t *numbers = memory_resize(NULL, in_job->count, sizeof(*numbers));
	struct ranked_process *added = ranks->items + ranks->count;
	size_t count = 0;

	for (size_t i = 0; i < in_job->count; i++) {
		const struct job_process *member = &in_job->items[i];

		if (member->step == step && !member->is_server &&
		    look(&facts[count], &member->process, node))
			added[count++] =
				(struct ranked_process){ .member = *member, .rank = RANK_NONE };
	}
	ranks->count += count;
	if (!has_ranks)
		return;
	rank_choice_make(numbers, facts, count);
	for (size_t i = 0; i < count; i++) {
		added[i].rank = numbers[i];
		added[i].is_unknown = is_unknown_task(facts, i, &added[i].member.process);
	}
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
	struct ranks ranks = { memory_resize(NULL, in_job.count + 1, sizeof(*ranks.items)), 0 };

	for (size_t i = 0; i < in_job.count; i++) {
		const uint32_t its = in_job.items[i].step;

		if (its != STEP_EXTERN && is_first_of_step(&in_job, i))
			add_step(&ranks, &in_job, its, job->node,
				 step == STEP_NONE ? !step_is_named(its) : its == step);
	}
	return ranks;
}

void ranks_free(struct ranks *ranks)
{
	free(ranks->items);
	*ranks = (struct ranks){ 0 };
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
	if (own == IN_CONTAINER)
		return 0;

	AUTO_PROCESSES struct processes below = processes_below(rank->process.pid);

	for (size_t i = 0; i < below.count; i++) {
		const struct process *process = &below.items[i];
		const enum containment place = place_of_process(process);

		if (place == IN_CONTAINER && (!oldest || process->start < oldest->start))
			oldest = process;
		else if (place == CONTAINMENT_UNKNOWN ? process_runs(process) :
							facts_may_start_a_step(process))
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
