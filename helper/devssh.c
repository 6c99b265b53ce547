/* devssh: the command for people, on the login node. */
#include <string.h>

#include "run.h"

static const char help[] =
	"Usage: devssh shell JOB                 an interactive shell in the job\n"
	"       devssh exec JOB -- CMD...        run CMD there\n"
	"       devssh exec --all JOB -- CMD...  run CMD beside each rank, whose pid is\n"
	"                                        in $DEVSSH_PID\n"
	"       devssh ps [--json] JOB           the job's processes on all its nodes\n"
	"       devssh list [--json | --names]   your jobs\n"
	"       devssh check [JOB]               what would stop a connection or an IDE\n"
	"       devssh log JOB                   the log of the job's server\n"
	"       devssh setup [--powershell] [--name=NAME] LOGIN\n"
	"                                        print a script that sets up your laptop\n"
	"\n"
	"JOB is a job's name, or its id: 123, 123_4 or 123+1. Places may follow it:\n"
	"JOB.NODE, JOB.rank5, JOB.step2, JOB.batch, JOB.container, JOB.host.\n"
	"\n"
	"  --wait[=TIME]         with shell, exec or check: wait until the job is ready\n"
	"  --submit=SCRIPT       with shell or exec: submit SCRIPT under the name JOB,\n"
	"                        unless such a job is queued or running; then wait\n"
	"  --name=NAME           with setup: call jobs JOB.NAME, not JOB.CLUSTER\n"
	"  -M, --clusters=NAME   ask that cluster, not this one\n"
	"  -h, --help            print this text\n"
	"  -V, --version         print the version\n"
	"\n"
	"To set up a laptop, type there:\n"
	"  ssh -T -o RemoteCommand=none LOGIN devssh setup LOGIN |\n"
	"    sed '1,/^#devssh-script$/d' | sh\n"
	"\n"
	"Exit status: that of the shell or CMD; or 1 failure, 2 bad usage, 3 no such job\n"
	"or place, 4 the job is not ready, 5 JOB fits several, 255 the login failed.\n";

static const struct {
	const char *name;
	enum action action;
} commands[] = {
	{ "shell", ACTION_SHELL }, { "exec", ACTION_EXEC },	    { "ps", ACTION_PS },
	{ "list", ACTION_LIST },   { "check", ACTION_CHECK },	    { "log", ACTION_LOG },
	{ "setup", ACTION_SETUP }, { "help", ACTION_HELP },	    { "--help", ACTION_HELP },
	{ "-h", ACTION_HELP },	   { "--version", ACTION_VERSION }, { "-V", ACTION_VERSION },
};

static int parse_exec(struct options *options, int argc, char **argv, struct error *err)
{
	int own = 1;

	while (own < argc && strcmp(argv[own], "--") != 0)
		own++;

	const int result = options_parse_for(ACTION_EXEC, options, own, argv, err);

	if (own + 1 >= argc && (result < 0 || options->action == ACTION_EXEC))
		return error_set(err, "give the command after two dashes: devssh exec JOB -- CMD");
	options->command = argv + own + 1;
	return result;
}

static int parse(struct options *options, int argc, char **argv, struct error *err)
{
	if (argc < 2)
		return error_set(err, "give a command, such as shell or list");
	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		const enum action action = commands[i].action;

		if (strcmp(argv[1], commands[i].name) != 0)
			continue;

		const int result =
			action == ACTION_EXEC ?
				parse_exec(options, argc - 1, argv + 1, err) :
				options_parse_for(action, options, argc - 1, argv + 1, err);

		options->takes_cluster_name = true;
		return result;
	}
	return error_set(err, "unknown command \"%.100s\"", argv[1]);
}

int main(int argc, char **argv)
{
	const struct program program = { "devssh", help, parse };

	return run_program(&program, argc, argv);
}
