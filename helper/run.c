#include "run.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "config.h"
#include "options.h"

static const char resolver_help[] =
	"Usage: " PROGRAM " [--nc | --connect] [--suffix=TEXT] [--wait[=TIME]]\n"
	"                      [--submit=SCRIPT] [--node=NODE] [--step=ID | --host]\n"
	"                      [--pass-fd] [-M CLUSTER] [--] JOB\n"
	"       " PROGRAM " --check [JOB]\n"
	"       " PROGRAM " --log [--node=NODE] JOB\n"
	"       " PROGRAM " --list [--json | --names]\n"
	"       " PROGRAM " --places JOB\n"
	"       " PROGRAM " --ssh-config[=LOGIN] | --known-hosts\n"
	"\n"
	"Finds the SSH server of one of your Slurm jobs, and prints NODE:PORT.\n"
	"JOB is a job's name, or its id: 123, 123_4 or 123+1. Places may follow it:\n"
	"JOB.NODE, JOB.rank5, JOB.step2, JOB.batch, JOB.container, JOB.host.\n"
	"\n"
	"  --nc                  print NODE PORT, as nc takes them\n"
	"  --connect             relay stdin and stdout to the job, as a ProxyCommand\n"
	"  --pass-fd             with --connect: hand ssh the socket instead, for its\n"
	"                        ProxyUseFdpass on this host\n"
	"  --suffix=TEXT         first strip TEXT from the end of JOB\n"
	"  --wait[=TIME]         wait until the job and its place are ready, or for\n"
	"                        TIME: 90s, 30m, 2h\n"
	"  --submit=SCRIPT       submit SCRIPT under the name JOB, unless such a job is\n"
	"                        queued or running; then wait\n"
	"  --node=NODE           with --connect, --check or --log: that node of the job\n"
	"  --step=ID             with --connect or --check: beside that step's tasks,\n"
	"                        in its container\n"
	"  --host                likewise: outside any container\n"
	"  -M, --clusters=NAME   ask that cluster, not this one\n"
	"  --check               say what would stop a connection or an IDE\n"
	"  --log                 print the log of the job's server: logins, refusals\n"
	"                        and what sshd has said\n"
	"  --list                list your jobs and their endpoints\n"
	"  --json                with --list: as JSON\n"
	"  --names               with --list: only what to type as JOB, one to a line\n"
	"  --places              list the names of JOB's places, one to a line\n"
	"  --ssh-config[=LOGIN]  print a stanza for ~/.ssh/config on your own computer,\n"
	"                        which reaches this host as LOGIN\n"
	"  --known-hosts         print the line for ~/.ssh/known_hosts there\n"
	"  -h, --help            print this text\n"
	"  -V, --version         print the version\n"
	"\n"
	"Exit status: 0 found, 1 failure, 2 bad usage, 3 no such job,\n"
	"4 the job is not ready, 5 JOB fits several jobs.\n";

/* This text follows the commands' own lines of usage. */
static const char devssh_help[] =
	"\n"
	"JOB is a job's name, or its id: 123, 123_4 or 123+1. Places may follow it:\n"
	"JOB.NODE, JOB.rank5, JOB.step2, JOB.batch, JOB.container, JOB.host.\n"
	"If no such job is queued or running, shell and exec submit\n"
	"~/.config/devssh/jobs/JOB.sbatch, if you have saved one.\n"
	"\n"
	"  --wait[=TIME]         with shell, exec or check: wait until the job is ready\n"
	"  --submit=SCRIPT       with shell or exec: submit SCRIPT under the name JOB,\n"
	"                        unless such a job is queued or running; then wait\n"
	"  -t, --tty             with exec: give CMD a terminal\n"
	"  -C, --directory=DIR   with exec: run CMD in DIR; . is the task's directory\n"
	"  --native              with stacks: C and C++ frames, not Python's\n"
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

static void write_help(FILE *out, bool is_resolver)
{
	const char *before = "Usage: ";

	for (const struct command *command = commands; !is_resolver && command->run; command++) {
		if (command->usage) {
			fprintf(out, "%s%s\n", before, command->usage);
			before = "       ";
		}
	}
	fputs(is_resolver ? resolver_help : devssh_help, out);
}

static enum status run(struct invocation *call, const char *name, int argc, char **argv,
		       struct error *err)
{
	const struct command *command;

	if (getuid() != geteuid() || getgid() != getegid()) {
		error_set(
			err,
			"refusing to run setuid or setgid, as no privilege is needed; chmod ug-s this program");
		return STATUS_FAILED;
	}
	if (options_parse(&command, &call->options, call->is_resolver, argc, argv, err) < 0) {
		error_set(err, "%s; see %s --help", err->text, name);
		return STATUS_USAGE;
	}
	if (call->options.given[OPTION_HELP])
		write_help(call->out, call->is_resolver);
	else if (call->options.given[OPTION_VERSION])
		fprintf(call->out, "%s " PACKAGE_VERSION "\n", name);
	else if (!command->is_internal && invocation_open_cluster(call, command->use, err) < 0)
		return STATUS_FAILED;
	else
		return command->run(call, err);
	return STATUS_OK;
}

/* Keeps a socket from taking the number of a closed stream. Writes to that stream still fail. */
static void fill_standard_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
			_exit(STATUS_FAILED);
}

int run_program(bool is_resolver, int argc, char **argv)
{
	const char *name = is_resolver ? PROGRAM : "devssh";
	AUTO_FREE char *output = NULL;
	size_t length = 0;
	struct invocation call = { .is_resolver = is_resolver,
				   .out = open_memstream(&output, &length) };
	struct error err = { 0 };

	fill_standard_streams();
	signal(SIGPIPE, SIG_IGN);
	/* If our parent left SIGCHLD ignored, we could not learn how our children end. */
	signal(SIGCHLD, SIG_DFL);

	enum status status = call.out ? run(&call, name, argc, argv, &err) : STATUS_FAILED;

	if (!call.out || ferror(call.out) || fclose(call.out) != 0 ||
	    fd_write_all(STDOUT_FILENO, output, length) < 0) {
		error_set(&err, "cannot write to stdout: %s", strerror(errno));
		status = STATUS_FAILED;
	}
	script_file_free(&call.submission.script);
	if (status != STATUS_OK)
		text_print(STDERR_FILENO, "%s: %s", name, err.text);
	return (int)status;
}
