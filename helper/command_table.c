#include "command_table.h"

#include <stdlib.h>

#include "common/auth/key_file.h"
#include "common/proto/resolver.h"
#include "common/util/memory.h"
#include "common/variables/job_variables.h"
#include "helper/commands/check_job.h"
#include "helper/commands/client_variables.h"
#include "helper/commands/connect.h"
#include "helper/commands/list.h"
#include "helper/commands/log.h"
#include "helper/commands/ps.h"
#include "helper/commands/shell.h"
#include "helper/commands/stacks.h"
#include "helper/connect/rank.h"
#include "helper/connect/ssh_client.h"
#include "helper/find/wait.h"
#include "helper/setup/setup.h"
#include "helper/submit/saved_scripts.h"

#define JOB_OPTIONS OPTION_SUFFIX, OPTION_WAIT, OPTION_SUBMIT
#define PLACE_OPTIONS OPTION_NODE, OPTION_STEP, OPTION_HOST

static enum status run_setup(struct invocation *call, struct error *err)
{
	const struct options *options = &call->options;
	AUTO_LIST struct list jobs = { 0 };
	const struct setup_request request = {
		options->given[OPTION_POWERSHELL] ? SETUP_POWERSHELL : SETUP_SH, &call->cluster,
		options->value, options->given[OPTION_NAME], &jobs
	};

	saved_scripts_list(&jobs);
	return invocation_print(call, setup_text(&request, err));
}

static enum status run_ssh_config(struct invocation *call, struct error *err)
{
	const struct setup_request request = { SETUP_SSH_CONFIG, &call->cluster,
					       .login = call->options.value };

	return invocation_print(call, setup_text(&request, err));
}

static enum status run_known_hosts(struct invocation *call, struct error *err)
{
	return invocation_print(call, setup_known_hosts(call->cluster.name, err));
}

static enum status run_places(struct invocation *call, struct error *err)
{
	wait_for_job(&call->found, &call->options.job, &(struct waiter){ 0 }, NULL, NULL);
	if (!invocation_job_runs(call, err))
		return call->found.status;
	if (rank_list_places(call->out, &call->found, call->options.job.text, err) < 0)
		return STATUS_FAILED;
	return STATUS_OK;
}

static enum status run_read_keys(struct invocation *call, struct error *err)
{
	const char *home = getenv("HOME");
	AUTO_FREE char *keys = key_file_read_strictly(call->options.value, home ? home : "/", err);

	return keys ? STATUS_OK : STATUS_FAILED;
}

static enum status run_fetch(struct invocation *call, struct error *err)
{
	return ssh_client_fetch(call->options.value, err) < 0 ? STATUS_FAILED : STATUS_OK;
}

const struct command commands[] = {
	{ .flag = "",
	  .operands = TAKES_JOB,
	  .options = { JOB_OPTIONS },
	  .run = connect_print_endpoint },
	{ .flag = "nc", .operands = TAKES_JOB, .options = { JOB_OPTIONS }, .run = connect_print_nc },
	{ .flag = "connect",
	  .operands = TAKES_JOB,
	  .options = { JOB_OPTIONS, PLACE_OPTIONS, OPTION_PASS_FD },
	  .use = JOBS_STARTS,
	  .run = connect_run },
	{ .name = "shell",
	  .usage = "devssh shell JOB                 an interactive shell in the job",
	  .operands = TAKES_JOB,
	  .options = { JOB_OPTIONS, PLACE_OPTIONS },
	  .use = JOBS_STARTS,
	  .run = shell_run },
	{ .name = "exec",
	  .usage =
		  "devssh exec JOB -- CMD...        run CMD there\n"
		  "       devssh exec --all JOB -- CMD...  run CMD beside each rank, whose pid is\n"
		  "                                        in $DEVSSH_PID",
	  .operands = TAKES_JOB_AND_COMMAND,
	  .options = { JOB_OPTIONS, PLACE_OPTIONS, OPTION_ALL, OPTION_TTY, OPTION_DIRECTORY },
	  .use = JOBS_STARTS,
	  .run = shell_run },
	{ .name = "ps",
	  .usage = "devssh ps [--json] JOB           the job's processes on all its nodes",
	  .operands = TAKES_JOB,
	  .options = { OPTION_SUFFIX, OPTION_NODE, OPTION_JSON },
	  .run = ps_run },
	{ .name = "stacks",
	  .usage = "devssh stacks [--native] [--json] JOB\n"
		   "                                        each distinct stack, with its ranks",
	  .operands = TAKES_JOB,
	  .options = { OPTION_SUFFIX, OPTION_NODE, OPTION_JSON, OPTION_NATIVE },
	  .run = stacks_run },
	{ .name = "list",
	  .flag = "list",
	  .usage = "devssh list [--json | --names]   your jobs",
	  .options = { OPTION_JSON, OPTION_NAMES },
	  .use = JOBS_LISTS,
	  .run = list_run },
	{ .name = "check",
	  .flag = "check",
	  .usage = "devssh check [JOB]               what would stop a connection or an IDE",
	  .operands = TAKES_JOB_OR_NOTHING,
	  .options = { OPTION_SUFFIX, OPTION_WAIT, PLACE_OPTIONS },
	  .run = check_job_run },
	{ .name = "log",
	  .flag = "log",
	  .usage = "devssh log JOB                   the log of the job's server",
	  .operands = TAKES_JOB,
	  .options = { OPTION_SUFFIX, OPTION_NODE },
	  .run = log_run },
	{ .name = "setup",
	  .usage =
		  "devssh setup [--powershell] [--name=NAME] LOGIN\n"
		  "                                        print a script that sets up your laptop",
	  .operands = TAKES_LOGIN,
	  .options = { OPTION_POWERSHELL, OPTION_NAME },
	  .run = run_setup },
	{ .flag = "places",
	  .operands = TAKES_JOB,
	  .options = { OPTION_SUFFIX, OPTION_NODE },
	  .run = run_places },
	{ .flag = "ssh-config", .operands = TAKES_LOGIN_IN_FLAG, .run = run_ssh_config },
	{ .flag = "known-hosts", .run = run_known_hosts },
	{ .flag = READ_KEYS_OPTION, .is_internal = true, .run = run_read_keys },
	{ .flag = JOB_VARIABLES_OPTION, .is_internal = true, .run = client_variables_run },
	{ .flag = SSH_CLIENT_OPTION, .is_internal = true, .run = run_fetch },
	{ 0 },
};
