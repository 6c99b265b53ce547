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
#include "spank/server/lifecycle/other_servers.h"

/* A rank that has hung should show as idle, however hard it worked before. */
#define SAMPLE_MS 250

static void report_process(const struct job_context *job, const struct ranked_process *item,
			   int64_t sampled_ms)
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

	report_text(job, NODE_PROCESS, item->rank, "%s %d %c %" PRIu64 " %" PRIu64 " %s",
		    step_text(item->member.step).text, now.pid, now.state,
		    used_ms * 1000 / (uint64_t)sampled_ms,
		    now.pages * (uint64_t)getpagesize() / 1024, *command ? command : now.name);
}

int survey_processes(struct job_context *job, uint32_t step, char *const *words, struct error *err)
{
	const int64_t began = clock_now();
	AUTO_RANKS struct ranks ranks = ranks_list(job, step);

	(void)words;
	(void)err;
	report_begun(job);
	clock_sleep(SAMPLE_MS);
	for (size_t i = 0; i < ranks.count; i++)
		report_process(job, &ranks.items[i], clock_now() - began);
	report_done(job, clock_now() + LAUNCHER_ANSWER_MS);
	return 0;
}

static void report_held(const struct job_context *job, uint32_t step)
{
	AUTO_JOB_PROCESSES struct job_processes in_job = job_processes_list(job->id);

	for (size_t i = 0; i < in_job.count; i++) {
		const struct job_process *member = &in_job.items[i];

		if (!member->is_server || member->holds == RANK_NONE ||
		    (step != STEP_NONE && member->step != step))
			continue;

		const uint16_t port = other_servers_holding_port(member->process.pid);

		if (port)
			report_text(job, NODE_RANK, member->holds, "%s %u",
				    step_text(member->step).text, port);
	}
}

int survey_ranks(struct job_context *job, uint32_t step, char *const *words, struct error *err)
{
	AUTO_RANKS struct ranks ranks = ranks_list(job, step);

	(void)words;
	(void)err;
	report_begun(job);
	report_held(job, step);
	for (size_t i = 0; i < ranks.count; i++)
		if (ranks.items[i].rank != RANK_NONE)
			report_text(job, NODE_RANK, ranks.items[i].rank, "%s 0",
				    step_text(ranks.items[i].member.step).text);
	report_unknown_tasks(job, &ranks);
	report_done(job, clock_now() + LAUNCHER_ANSWER_MS);
	return 0;
}
