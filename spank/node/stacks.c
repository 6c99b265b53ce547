#include "stacks.h"

#include <stdio.h>
#include <string.h>

#include "common/proto/node.h"
#include "common/util/clock.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "exec.h"
#include "tracer.h"

/* A rank's children are read one after another, to spare the job's memory, for this long. */
#define CHILDREN_MS 10000
/* Even a look in /proc can hang, if the process holds a lock in the kernel. */
#define ALL_MS (CHILDREN_MS + TRACER_NATIVE_MS + 5000)

static void send_item(enum node_stack_item item, const char *text)
{
	printf("%c%s%c", item, text, '\0');
}

/* As in "D in folio_wait_bit"; empty if the process has ended. The caller frees it. */
static char *describe_state(pid_t pid)
{
	AUTO_FREE char *function = process_read(pid, "wchan");
	const char state = process_state(pid);

	if (state == 'T' || state == 't')
		return memory_format("%c (stopped%s)", state, state == 't' ? " by a debugger" : "");
	if (!state || state == 'R' || !function || !*function || strcmp(function, "0") == 0)
		return memory_format("%c", state);
	return memory_format("%c in %s", state, function);
}

/* `failure` is empty, or says why the process is not to be read. */
static void send_stack(const struct process *process, bool is_native, struct error failure)
{
	AUTO_LIST struct list frames = { 0 };
	/* Before the tracer, which makes even a stopped process run for a moment. */
	AUTO_FREE char *state = describe_state(process->pid);
	const bool is_read =
		!*failure.text && tracer_read(&frames, process, is_native, &failure) == 0;
	AUTO_FREE char *state_after = describe_state(process->pid);
	AUTO_FREE char *pid = memory_format("%d", process->pid);

	send_item(NODE_STACK_PROCESS, pid);
	for (size_t i = 0; i < frames.count; i++)
		send_item(NODE_STACK_FRAME, frames.items[i]);
	if (!is_read)
		send_item(NODE_STACK_ERROR, failure.text);
	/* Frames do not show that a process is stopped, or that it stays in the kernel. */
	if (*state && (!is_read || *state == 'T' || *state == 't' ||
		       (*state == 'D' && strcmp(state, state_after) == 0)))
		send_item(NODE_STACK_STATE, state);
}

/* Whether that process descends from `ancestor`, and belongs to no other rank. */
static bool is_child(const struct ranks *ranks, size_t index, pid_t ancestor)
{
	/* A parent is older than its child, so it comes earlier. */
	for (size_t i = index; ranks->items[index].rank == RANK_NONE;) {
		const pid_t parent = ranks->items[index].member.process.parent;

		if (parent == ancestor)
			return true;
		if (i-- == 0)
			break;
		if (ranks->items[i].member.process.pid == parent)
			index = i;
	}
	return false;
}

/* A Python that has done little and waits for a command, such as curl, passes for its wrapper. */
static void go_up_to_python(struct process *program, pid_t first_of_rank)
{
	struct process above = *program;

	while (!tracer_is_python(above.pid))
		if (above.pid == first_of_rank || !process_describe(&above, above.parent))
			return;
	*program = above;
}

static int read_rank(const struct verb_call *call, const struct ranks *ranks,
		     const struct ranked_process *rank)
{
	const int64_t deadline = clock_now() + CHILDREN_MS;
	const bool is_native = strcmp(call->words[0], NODE_STACKS_NATIVE) == 0;
	struct error failure = { 0 };
	struct process program;

	ranks_running_program(&program, &rank->member, &failure);
	/* All that is left of a held rank is its server, whose state would mislead. */
	if (rank->held_port) {
		send_item(NODE_STACK_PROCESS, "0");
		send_item(NODE_STACK_ERROR, failure.text);
		return fflush(stdout) != 0;
	}
	if (!is_native)
		go_up_to_python(&program, rank->member.process.pid);
	send_stack(&program, is_native, failure);
	for (size_t i = 0; i < ranks->count; i++) {
		const struct process *child = &ranks->items[i].member.process;

		if (clock_now() >= deadline)
			error_set(&failure, "no time was left to read it");
		if (is_child(ranks, i, program.pid) && process_runs(child))
			send_stack(child, is_native, failure);
	}
	return fflush(stdout) != 0;
}

int stacks_of_ranks(const struct verb_call *call, struct error *err)
{
	char *const *words = call->words;
	struct exec_plan plan = { .call = call, .run = read_rank, .time_limit = ALL_MS };

	if (!words[0] || !words[1] || !text_to_number(words[1], &plan.only_rank))
		return error_set(err, "the verb stacks lacks its words; use devssh stacks");
	exec_run(&plan);
	return 0;
}
