#include "survey.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "common/launcher/launcher.h"
#include "common/proto/node.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "report.h"
#include "spank/job/process/job_processes.h"
#include "spank/job/ranks/ranks.h"

/* A rank that has hung should show as idle, however hard it worked before. */
#define SAMPLE_MS 250

static void report_process(const struct ranked_process *item, int64_t sampled_ms)
{
	const struct process *before = &item->member.process;
	AUTO_CLOSE int fd = process_open(before->pid, "cmdline", O_RDONLY);
	char command[NODE_TEXT_MAX] = "";
	const ssize_t length = read(fd, command, sizeof(command) - 1);
	struct process now;

	if (!process_describe(&now, before->pid) || now.start != before->start)
		return;
	for (ssize_t i = length - 1, end = i; i >= 0; i--) {
		if (command[i] == '\0' && i < end)
			command[i] = ' ';
		else if (command[i] == '\0')
			end--;
	}

	const uint64_t used_ms = (now.cpu - before->cpu) * 1000 / (uint64_t)sysconf(_SC_CLK_TCK);

	report_text(NODE_PROCESS, item->rank, "%s %d %c %" PRIu64 " %" PRIu64 " %s",
		    step_text(item->member.step).text, now.pid, now.state,
		    used_ms * 1000 / (uint64_t)sampled_ms,
		    now.pages * (uint64_t)getpagesize() / 1024, *command ? command : now.name);
}

/* A rank is shown at its running program, and not at the script or wrapper that began it. */
static void move_to_program(struct ranks *ranks, size_t index)
{
	struct ranked_process *rank = &ranks->items[index];
	struct process program;

	if (rank->rank == RANK_NONE ||
	    ranks_running_program(&program, &rank->member, &(struct error){ 0 }) < 0)
		return;
	for (size_t i = index + 1; i < ranks->count; i++) {
		struct ranked_process *other = &ranks->items[i];

		if (other->member.process.pid == program.pid && other->rank == RANK_NONE) {
			other->rank = rank->rank;
			rank->rank = RANK_NONE;
		}
	}
}

int survey_processes(const struct verb_call *call, struct error *err)
{
	const int64_t began = clock_now();
	AUTO_RANKS struct ranks ranks = report_begin(call);

	(void)err;
	for (size_t i = ranks.count; i-- > 0;)
		move_to_program(&ranks, i);
	clock_sleep(SAMPLE_MS);
	for (const struct ranked_process *item = ranks.items; item < ranks.items + ranks.count;
	     item++) {
		if (!item->held_port)
			report_process(item, clock_now() - began);
		else if (item->rank != RANK_NONE)
			report_text(NODE_PROCESS, item->rank, "%s 0 %c 0 0 %s",
				    step_text(item->member.step).text, NODE_STATE_HELD,
				    item->member.process.name);
	}
	report_done(clock_now() + LAUNCHER_ANSWER_MS);
	return 0;
}

int survey_ranks(const struct verb_call *call, struct error *err)
{
	AUTO_RANKS struct ranks ranks = report_begin(call);

	(void)err;
	report_unknown_tasks(&ranks);
	report_done(clock_now() + LAUNCHER_ANSWER_MS);
	return 0;
}
