/* devssh-node: the task of every step that devssh starts. See common/proto/node.h. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/proto/node.h"
#include "common/site/site.h"
#include "common/util/error.h"
#include "common/util/text.h"
#include "idle.h"
#include "rank_command.h"
#include "serve.h"
#include "sessions.h"
#include "stacks.h"
#include "step_task.h"
#include "survey.h"
#include "tunnel.h"

#define NOT_FOR_USERS "devssh-node is started by devssh; use devssh ps, or devssh exec --all"

enum { WORD_VERB = 1, WORD_JOB, WORD_STEP, WORD_DASHES, WORD_REST };

static const struct verb {
	const char *name;
	int (*run)(const struct verb_call *call, struct error *err);
	enum step_ending ending;
	bool is_from_login_node; /* so it gets the site's settings, which may forbid it */
} verbs[] = {
	{ "serve", serve_step, ENDS_ON_TERM, true },
	{ "tunnel", tunnel_serve, ENDS_ON_TERM_OR_EOF, true },
	{ "ps", survey_processes, ENDS_ON_TERM_OR_EOF, true },
	{ "ranks", survey_ranks, ENDS_ON_TERM_OR_EOF, true },
	{ "exec", rank_command_on_all, ENDS_ON_TERM_OR_EOF, true },
	{ "stacks", stacks_of_ranks, ENDS_ON_TERM_OR_EOF, true },
	{ "idle", idle_answer, ENDS_ON_TERM, false },
	{ "sessions", sessions_serve, ENDS_WITH_JOB, false },
};

static const struct verb *find_verb(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(verbs); i++)
		if (strcmp(verbs[i].name, name) == 0)
			return &verbs[i];
	return NULL;
}

/* Slurm gives every task the SLURM_CONF of its own node, wherever its srun runs. */
static int ask_site(struct job_context *job, struct error *err)
{
	static struct list words; /* which the settings point into */

	cluster_open(&job->cluster);
	if (site_check_denial(err) < 0 || site_add_settings(&words, err) < 0 ||
	    settings_parse(&job->settings, (int)words.count, words.items, err) < 0 ||
	    site_check_partition(&job->settings, job->id, err) < 0)
		return -1;
	if (!job->settings.attach)
		return error_set(
			err,
			"this site sets attach=no, so only a published port can be reached; start the job with --devssh");
	return 0;
}

static int run(struct verb_call *call, int count, char **words, struct error *err)
{
	const struct verb *verb = count > WORD_DASHES ? find_verb(words[WORD_VERB]) : NULL;
	struct job_context *job = &call->job;

	if (!verb || !text_to_number(words[WORD_JOB], &job->id) ||
	    (strcmp(words[WORD_STEP], NODE_NUMBERED_STEPS) != 0 &&
	     !step_parse(&call->step, words[WORD_STEP])) ||
	    strcmp(words[WORD_DASHES], "--") != 0)
		return error_set(err, NOT_FOR_USERS);
	if (step_task_fork(verb->ending, job->id, err) < 0 || owner_look_up(&job->owner, err) < 0)
		return -1;
	job->last_program = -1;
	job->environment = list_write(environ);
	if (verb->is_from_login_node ? ask_site(job, err) < 0 :
				       settings_parse(&job->settings, 0, NULL, err) < 0)
		return -1;
	call->words = words + WORD_REST;
	return verb->run(call, err);
}

int main(int argc, char **argv)
{
	static struct verb_call call = { .step = STEP_NONE };
	struct error err;
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	call.job.node = getenv("SLURMD_NODENAME");
	if (!call.job.node) {
		text_print(STDERR_FILENO, "devssh: " NOT_FOR_USERS);
		return EXIT_FAILURE;
	}
	if (run(&call, argc, argv, &err) < 0)
		text_print(STDERR_FILENO, "devssh: %s", err.text);
	return EXIT_SUCCESS;
}
