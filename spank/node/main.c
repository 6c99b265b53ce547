/* devssh-node: one node's part of what the login node asks of a job. See spank/ipc/node.h. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util/error.h"
#include "common/util/text.h"
#include "spank/ipc/node.h"
#include "spank/node/exec.h"
#include "spank/node/report.h"
#include "spank/node/serve.h"
#include "spank/node/survey.h"

#define NOT_FOR_USERS "devssh-node is started by devssh; use devssh ps, or devssh exec --all"

enum { WORD_ACTION = 1, WORD_JOB, WORD_STEP, WORD_SETTINGS };

static int run(struct server *server, int count, char **words, struct error *err)
{
	uint32_t step = STEP_NONE;
	int end = WORD_SETTINGS;

	while (end < count && strcmp(words[end], "--") != 0)
		end++;
	server->node = getenv("SLURMD_NODENAME");
	if (end >= count || !server->node || !text_to_number(words[WORD_JOB], &server->job) ||
	    (strcmp(words[WORD_STEP], NODE_NUMBERED_STEPS) != 0 &&
	     !step_parse(&step, words[WORD_STEP])))
		return error_set(err, NOT_FOR_USERS);
	if (settings_parse(&server->settings, end - WORD_SETTINGS, words + WORD_SETTINGS, err) < 0)
		return -1;

	const char *action = words[WORD_ACTION];

	if (strcmp(action, "serve") == 0)
		return serve_step(server, err);
	if (owner_look_up(&server->owner, err) < 0)
		return -1;
	server->last_program = -1;
	server->task.job_environment = list_write(environ);
	if (strcmp(action, "ps") == 0)
		survey_processes(server, step);
	else if (strcmp(action, "ranks") == 0)
		survey_ranks(server, step);
	else if (strcmp(action, "exec") == 0 && end + 1 < count)
		exec_on_ranks(server, step, words + end + 1);
	else
		return error_set(err, NOT_FOR_USERS);
	report_bytes(server, NODE_DONE, RANK_NONE, "", 0);
	return 0;
}

int main(int argc, char **argv)
{
	static struct server server;
	struct error err;
	sigset_t all;

	/* Slurm sends every step what is meant for the job's program. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	if (run(&server, argc, argv, &err) == 0)
		return EXIT_SUCCESS;
	text_print(STDERR_FILENO, "devssh: %s", err.text);
	return EXIT_FAILURE;
}
