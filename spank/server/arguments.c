#include "arguments.h"

#include <string.h>

#include "common/proto/attach.h"
#include "common/slurm/step.h"
#include "common/util/duration.h"
#include "common/util/text.h"

#define NOT_FOR_USERS "devsshd is started by the devssh plugin; use srun --devssh"

static int parse_option(struct server *server, const char *word, struct error *err)
{
	const char *value = word + strcspn(word, "=") + 1;
	uint32_t number;

	if (text_after(word, "--job=") && text_to_number(value, &server->job.id))
		return 0;
	if (text_after(word, "--step=") && step_parse(&server->job.step, value))
		return 0;
	if (text_after(word, "--task=") && text_to_number(value, &server->job.task.number))
		return 0;
	if (text_after(word, "--node=")) {
		server->job.node = value;
		return text_is_word(value, "._-") ?
			       0 :
			       error_set(err, "the node's name, \"%s\", is not a plain word",
					 value);
	}
	if (strcmp(word, "--devssh-idle=never") == 0) {
		server->idle_is_off = true;
		return 0;
	}
	if (text_after(word, "--devssh-place="))
		return place_option_parse(&server->job.place, value) ?
			       0 :
			       error_set(err, "bad place \"%.64s\"; use host or container", value);
	if (text_after(word, "--devssh-idle="))
		return duration_parse(&server->job.idle, value, err);
	if (text_after(word, "--devssh-hold="))
		return duration_parse(&server->job.hold, value, err);
	if (text_after(word, "--holder=") && text_to_number(value, &number)) {
		server->holder = (pid_t)number;
		return 0;
	}
	if (text_after(word, "--" ATTACH_OPTION "=")) {
		server->job.attach = true;
		return 0;
	}
	if (text_after(word, "--devssh-keys=")) {
		server->keys = value;
		return 0;
	}
	if (strcmp(word, "--inherited") == 0) {
		server->inherited = true;
		return 0;
	}
	return error_set(err, "bad argument \"%s\"; " NOT_FOR_USERS, word);
}

int arguments_parse(struct server *server, int count, char **words, struct error *err)
{
	int next = 1;

	for (; next < count && strcmp(words[next], "--") != 0; next++)
		if (parse_option(server, words[next], err) < 0)
			return -1;
	if (next == count || server->job.id == 0 || !server->job.node)
		return error_set(err, NOT_FOR_USERS);
	if (server->job.task.number > 0) {
		server->job.idle = 0;
		server->inherited = false;
	}
	return settings_parse(&server->job.settings, count - next - 1, words + next + 1, err);
}
