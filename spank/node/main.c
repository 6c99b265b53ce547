/* devssh-node: the task of every step that devssh starts. See spank/ipc/node.h. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util/error.h"
#include "common/util/text.h"
#include "spank/ipc/node.h"
#include "spank/node/exec.h"
#include "spank/node/serve.h"
#include "spank/node/shield.h"
#include "spank/node/survey.h"

#define NOT_FOR_USERS "devssh-node is started by devssh; use devssh ps, or devssh exec --all"

enum { WORD_VERB = 1, WORD_JOB, WORD_STEP, WORD_SETTINGS };

static const struct verb {
	const char *name;
	/* `words` are those after the "--". */
	int (*run)(struct server *server, uint32_t step, char *const *words, struct error *err);
} verbs[] = {
	{ "serve", serve_step },
	{ "ps", survey_processes },
	{ "ranks", survey_ranks },
	{ "exec", exec_on_ranks },
};

static const struct verb *find_verb(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(verbs); i++)
		if (strcmp(verbs[i].name, name) == 0)
			return &verbs[i];
	return NULL;
}

static int run(struct server *server, int count, char **words, struct error *err)
{
	uint32_t step = STEP_NONE;
	int end = WORD_SETTINGS;

	while (end < count && strcmp(words[end], "--") != 0)
		end++;

	const struct verb *verb = end < count ? find_verb(words[WORD_VERB]) : NULL;

	if (!verb || !text_to_number(words[WORD_JOB], &server->job) ||
	    (strcmp(words[WORD_STEP], NODE_NUMBERED_STEPS) != 0 &&
	     !step_parse(&step, words[WORD_STEP])))
		return error_set(err, NOT_FOR_USERS);
	if (settings_parse(&server->settings, end - WORD_SETTINGS, words + WORD_SETTINGS, err) <
		    0 ||
	    owner_look_up(&server->owner, err) < 0)
		return -1;
	server->last_program = -1;
	server->task.job_environment = list_write(environ);
	return verb->run(server, step, words + end + 1, err);
}

int main(int argc, char **argv)
{
	static struct server server;
	struct error err;
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	server.node = getenv("SLURMD_NODENAME");
	if (!server.node) {
		text_print(STDERR_FILENO, "devssh: " NOT_FOR_USERS);
		return EXIT_FAILURE;
	}
	if (shield_raise(&err) < 0 || run(&server, argc, argv, &err) < 0)
		text_print(STDERR_FILENO, "devssh: %s", err.text);
	return EXIT_SUCCESS;
}
