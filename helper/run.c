#include "run.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/auth/key_file.h"
#include "common/slurm/cluster.h"
#include "common/slurm/guard.h"
#include "common/stream/relay.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "config.h"
#include "helper/base/status.h"
#include "helper/commands/check.h"
#include "helper/commands/check_job.h"
#include "helper/commands/check_site.h"
#include "helper/commands/client_variables.h"
#include "helper/commands/ending.h"
#include "helper/commands/exec_all.h"
#include "helper/commands/list.h"
#include "helper/commands/log.h"
#include "helper/commands/place_wait.h"
#include "helper/commands/ps.h"
#include "helper/commands/shell.h"
#include "helper/commands/submit.h"
#include "helper/connect/endpoint.h"
#include "helper/connect/pass_fd.h"
#include "helper/connect/rank.h"
#include "helper/connect/route.h"
#include "helper/connect/ssh_client.h"
#include "helper/find/cluster_choice.h"
#include "helper/find/rank_step.h"
#include "helper/find/wait.h"
#include "helper/setup/setup.h"
#include "options.h"

/* Short enough for the message to reach an IDE, which gives up after 15 s. */
#define CONTROLLER_S 8

struct scope {
	struct cluster cluster; /* the one that is being asked */
	struct cluster own;
	bool sbatch_needs_name;
};

/* What Slurm's commands must be told: NULL for this host's own cluster. */
static const char *elsewhere(const struct scope *scope)
{
	return strcmp(scope->cluster.name, scope->own.name) == 0 ? NULL : scope->cluster.name;
}

static enum status print(const char *text, struct error *err)
{
	if (fd_write_all(STDOUT_FILENO, text, strlen(text)) == 0)
		return STATUS_OK;
	error_set(err, "cannot write to stdout: %s", strerror(errno));
	return STATUS_FAILED;
}

static enum status print_setup(const struct options *options, const struct scope *scope,
			       struct error *err)
{
	const bool is_elsewhere = elsewhere(scope) != NULL;
	AUTO_FREE char *text = NULL;

	if (options->action == ACTION_SETUP)
		text = setup_script(&scope->cluster, options->value, options->name, is_elsewhere,
				    options->powershell, err);
	else if (options->action == ACTION_SSH_CONFIG)
		text = setup_ssh_config(&scope->cluster, options->value, is_elsewhere, err);
	else
		text = setup_known_hosts(&scope->cluster, err);
	return text ? print(text, err) : STATUS_FAILED;
}

static enum status print_list(enum list_format format, struct error *err)
{
	AUTO_FREE char *text = list_own_jobs(format, err);

	return text ? print(text, err) : STATUS_FAILED;
}

static enum status read_keys(const char *path, struct error *err)
{
	const char *home = getenv("HOME");
	AUTO_FREE char *keys = key_file_read_strictly(path, home ? home : "/", err);

	return keys ? STATUS_OK : STATUS_FAILED;
}

static void find_job(struct outcome *outcome, const struct options *options, struct scope *scope)
{
	const struct submit_target target = { &scope->cluster, scope->sbatch_needs_name };
	struct specifier job = options->job;
	struct place_request request = { &job, &scope->cluster, elsewhere(scope),
					 options->on_all_ranks };
	struct waiter waiter;

	if (options->takes_cluster_name)
		snprintf(job.domain, sizeof(job.domain), ".%s", scope->cluster.name);
	/* These only look, and must start no server in order to ask it. */
	if (options->action == ACTION_PLACES || options->action == ACTION_LOG ||
	    options->action == ACTION_PS) {
		wait_briefly(outcome, &job);
		if (lookup_runs(outcome->finding) && outcome->places.rank != RANK_NONE &&
		    options->action != ACTION_PLACES)
			rank_locate(outcome, elsewhere(scope));
		return;
	}
	if (!options->wait) {
		place_wait(outcome, &request, NULL);
		return;
	}
	waiter_begin(&waiter, options->wait_seconds);
	if (!options->script || submit_if_absent(outcome, &job, options->script, target, &waiter)) {
		/* sbatch may have sent the job to another cluster. */
		request.elsewhere = elsewhere(scope);
		place_wait(outcome, &request, &waiter);
	}
	waiter_end(&waiter);
}

static enum status check(const struct options *options, struct scope *scope, struct error *err)
{
	struct check check = { 0 };
	struct outcome outcome = { .status = STATUS_OK };
	const struct site site = check_site(&check, &scope->cluster);

	if (*options->job.text && (site.controller_answers || options->wait)) {
		find_job(&outcome, options, scope);
		check_job(&check, &outcome, &scope->cluster, elsewhere(scope), site.munge_works);
	}
	if (check_conclude(&check, err) == 0)
		return STATUS_OK;
	return outcome.status == STATUS_OK ? STATUS_FAILED : outcome.status;
}

/* The command of an ssh to the login node, as opposed to one typed there or in a job. */
static bool is_first_hop(void)
{
	return getenv("SSH_CONNECTION") && !getenv("SSH_TTY") && !getenv("SLURM_JOB_ID");
}

static enum status connect_job(const struct outcome *found, const struct options *options,
			       const struct scope *scope, struct error *err)
{
	struct route route;
	const int fd = route_open(&route, found, places_purpose(&found->places), &scope->cluster,
				  elsewhere(scope), err);

	if (fd < 0)
		return STATUS_FAILED;
	if (options->action != ACTION_CONNECT)
		return shell_run(found, fd, options->command, err);
	if (options->pass_fd)
		return pass_fd_send(fd, err) < 0 ? STATUS_FAILED : STATUS_OK;

	const struct attachment attachment = { &scope->cluster, elsewhere(scope),
					       &found->destination };
	const int64_t began = clock_now();

	/* Ends whatever a .bashrc has printed. SSH allows other lines before its own first. */
	if (is_first_hop())
		fd_write_all(STDOUT_FILENO, "\r\n", 2);
	if (relay_run(STDIN_FILENO, STDOUT_FILENO, fd))
		ending_tell(&route, found, &attachment, began);
	return STATUS_OK;
}

static enum status print_endpoint(const struct outcome *found, char between, struct error *err)
{
	struct endpoint endpoint;

	/* Only the hello can carry it, so the session would land somewhere else. */
	if (!places_are_plain(&found->places)) {
		error_set(
			err,
			"%s needs --connect; use that in the ProxyCommand, or give the job --devssh-place",
			found->places.container ? "the name JOB.container" :
						  "a rank, a step or the host");
		return STATUS_USAGE;
	}
	if (found->status != STATUS_OK) {
		*err = found->message;
		return found->status;
	}
	if (endpoint_find(&endpoint, &found->server, err) < 0)
		return STATUS_FAILED;

	AUTO_FREE char *line = memory_format("%s%c%u\n", endpoint.host, between, endpoint.port);

	return print(line, err);
}

static enum status reach_job(const struct options *options, struct scope *scope, struct error *err)
{
	AUTO_FREE char *text = NULL;
	enum status status = STATUS_OK;
	struct outcome found;

	find_job(&found, options, scope);
	if (!lookup_runs(found.finding)) {
		*err = found.message;
		return found.status;
	}
	switch (options->action) {
	case ACTION_PRINT:
	case ACTION_NC:
		return print_endpoint(&found, options->action == ACTION_NC ? ' ' : ':', err);
	case ACTION_LOG:
		text = log_fetch(&found, &scope->cluster, elsewhere(scope), err);
		break;
	case ACTION_PLACES:
		text = rank_step_list_places(&found, options->job.text, err);
		break;
	case ACTION_PS:
		status = ps_list(&text, &found, elsewhere(scope), options->format == FORMAT_JSON,
				 err);
		break;
	default:
		return options->on_all_ranks ?
			       exec_all(&found, elsewhere(scope), options->command, err) :
			       connect_job(&found, options, scope, err);
	}
	if (text && print(text, err) == STATUS_OK)
		return status;
	return status == STATUS_OK ? STATUS_FAILED : status;
}

/* The one by which Slurm's own command would choose. What concerns this host itself takes none. */
static const char *clusters_variable(const struct options *options)
{
	const char *general = getenv("SLURM_CLUSTERS");

	if (options->script)
		return general ? general : getenv("SBATCH_CLUSTERS");
	return *options->job.text || options->action == ACTION_LIST ? general : NULL;
}

static int open_cluster(struct scope *scope, const struct options *options, struct error *err)
{
	guard_arm(PROGRAM, CONTROLLER_S);
	cluster_open(&scope->cluster);
	scope->own = scope->cluster;

	AUTO_FREE char *directive =
		options->script ? submit_script_clusters(options->script) : NULL;
	const struct cluster_hints hints = { scope->own.name, options->cluster, options->suffix,
					     clusters_variable(options), directive };
	const struct cluster_choice choice = cluster_choice_make(&hints);

	scope->sbatch_needs_name =
		!choice.is_own || (hints.variable && *hints.variable) || directive;
	if (choice.among_several && options->action == ACTION_LIST)
		text_print(STDERR_FILENO,
			   PROGRAM ": of SLURM_CLUSTERS, only %s is listed; add -M for another",
			   choice.name);
	return choice.is_own ? 0 : cluster_switch(&scope->cluster, choice.name, err);
}

static enum status act(const struct options *options, struct error *err)
{
	struct scope scope;

	if (options->action == ACTION_FETCH)
		return ssh_client_fetch(options->value, err) < 0 ? STATUS_FAILED : STATUS_OK;
	if (options->action == ACTION_READ_KEYS)
		return read_keys(options->value, err);
	if (options->action == ACTION_JOB_VARIABLES)
		return client_variables_print(options->value, err) < 0 ? STATUS_FAILED : STATUS_OK;
	if (options->pass_fd && pass_fd_check(err) < 0)
		return STATUS_USAGE;

	if (open_cluster(&scope, options, err) < 0)
		return STATUS_FAILED;
	if (options->action == ACTION_SSH_CONFIG || options->action == ACTION_KNOWN_HOSTS ||
	    options->action == ACTION_SETUP)
		return print_setup(options, &scope, err);
	if (options->action == ACTION_LIST)
		return print_list(options->format, err);
	if (options->action == ACTION_CHECK)
		return check(options, &scope, err);
	return reach_job(options, &scope, err);
}

/* Else a socket could take a closed stream's number. Writing to these still fails. */
static void fill_standard_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
			_exit(STATUS_FAILED);
}

static enum status run(const struct program *program, int argc, char **argv, struct error *err)
{
	AUTO_FREE char *version = memory_format("%s " PACKAGE_VERSION "\n", program->name);
	struct options options;

	if (getuid() != geteuid() || getgid() != getegid()) {
		error_set(
			err,
			"refusing to run setuid or setgid, as no privilege is needed; chmod ug-s this program");
		return STATUS_FAILED;
	}
	if (program->parse(&options, argc, argv, err) < 0) {
		error_set(err, "%s; see %s --help", err->text, program->name);
		return STATUS_USAGE;
	}
	if (options.action == ACTION_HELP)
		return print(program->help, err);
	return options.action == ACTION_VERSION ? print(version, err) : act(&options, err);
}

int run_program(const struct program *program, int argc, char **argv)
{
	struct error err = { 0 };

	fill_standard_streams();
	signal(SIGPIPE, SIG_IGN);
	/* Left ignored by our parent, it would hide how our children end. */
	signal(SIGCHLD, SIG_DFL);

	const enum status status = run(program, argc, argv, &err);

	if (status != STATUS_OK)
		text_print(STDERR_FILENO, "%s: %s", program->name, err.text);
	return (int)status;
}
