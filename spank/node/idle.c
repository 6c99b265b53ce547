#include "idle.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/launcher/launcher.h"
#include "common/util/text.h"
#include "spank/job/process/server_question.h"
#include "spank/job/usage/idle_answer.h"
#include "spank/job/usage/usage.h"

/* A look into another process may block, and the step must not outlast the asker's patience. */
static void die_if_late(void)
{
	sigset_t alarm_only;

	sigemptyset(&alarm_only);
	sigaddset(&alarm_only, SIGALRM);
	sigprocmask(SIG_UNBLOCK, &alarm_only, NULL);
	alarm(LAUNCHER_ANSWER_MS / 1000);
}

int idle_answer(const struct verb_call *call, struct error *err)
{
	const char *node_text = getenv("SLURM_NODEID");
	uint32_t node;

	if (!node_text || !text_to_number(node_text, &node))
		return error_set(err,
				 "Slurm has not set SLURM_NODEID; ask the admin what unsets it");
	die_if_late();

	const struct usage usage = usage_read(call->job.id);
	uint64_t numbers[ANSWER_COUNT] = {
		[ANSWER_NODE] = node,
		[ANSWER_LOGIN_AGO] = usage.runs_exec_all ?
					     0 :
					     (uint64_t)server_question_last_login(call->job.id),
		[ANSWER_AWAITS_DEVICE] = usage.awaits_device,
	};

	memcpy(numbers + ANSWER_USAGE, usage.counts, sizeof(usage.counts));
	printf(IDLE_MARK);
	for (int i = 0; i < ANSWER_COUNT; i++)
		printf(" %" PRIu64, numbers[i]);
	printf("\n");
	fflush(stdout);
	return 0;
}
