/* devssh-resolve: finds the SSH server of a job, from the login node. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "common/auth/key_file.h"
#include "common/slurm/cluster.h"
#include "common/slurm/guard.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "config.h"
#include "helper/base/status.h"
#include "helper/commands/check.h"
#include "helper/commands/check_job.h"
#include "helper/commands/check_site.h"
#include "helper/commands/list.h"
#include "helper/commands/log.h"
#include "helper/commands/setup.h"
#include "helper/commands/submit.h"
#include "helper/connect/endpoint.h"
#include "helper/connect/pass_fd.h"
#include "helper/connect/relay.h"
#include "helper/connect/route.h"
#include "helper/connect/tunnel_end.h"
#include "helper/find/wait.h"
#include "helper/options.h"

/* Short enough for the message to reach an IDE, which gives up after 15 s. */
#define CONTROLLER_S 8

static enum status print(const char *text, struct error *err)
{
	if (fd_write_all(STDOUT_FILENO, text, strlen(text)) == 0)
		return STATUS_OK;
	error_set(err, "cannot write to stdout: %s", strerror(errno));
	return STATUS_FAILED;
}

static enum status print_setup(const struct options *options, const struct cluster *cluster,
			       struct error *err)
{
	AUTO_FREE char *text =
		options->action == ACTION_SSH_CONFIG ?
			setup_ssh_config(cluster, options->value, options->cluster != NULL, err) :
			setup_known_hosts(cluster, err);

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

static void find_job(struct outcome *outcome, const struct options *options)
{
	struct specifier job = options->job;
	struct waiter waiter;

	if (!options->wait) {
		wait_briefly(outcome, &job);
		return;
	}
	waiter_begin(&waiter, options->wait_seconds);
	if (!options->script ||
	    submit_if_absent(outcome, &job, options->script, options->cluster, &waiter))
		wait_patiently(outcome, &job, &waiter);
	waiter_end(&waiter);
}

static enum status check(const struct options *options, const struct cluster *cluster,
			 struct error *err)
{
	struct check check = { 0 };
	struct outcome outcome = { .status = STATUS_OK };
	const struct site site = check_site(&check, cluster);

	if (*options->job.text && (site.controller_answers || options->wait)) {
		find_job(&outcome, options);
		check_job(&check, &outcome, options->job.purpose, cluster, options->cluster,
			  site.munge_works);
	}
	if (check_conclude(&check, err) == 0)
		return STATUS_OK;
	return outcome.status == STATUS_OK ? STATUS_FAILED : outcome.status;
}

static enum status connect_job(const struct outcome *found, const struct options *options,
			       const struct cluster *cluster, struct error *err)
{
	struct route route;
	const int fd =
		route_open(&route, found, options->job.purpose, cluster, options->cluster, err);

	if (fd < 0)
		return STATUS_FAILED;
	if (options->pass_fd)
		return pass_fd_send(fd, err) < 0 ? STATUS_FAILED : STATUS_OK;
	if (relay_run(STDIN_FILENO, STDOUT_FILENO, fd))
		text_print(
			STDERR_FILENO,
			PROGRAM
			": job %s closed the connection; it or its container may have ended (see squeue --me)",
			found->label.text);
	return STATUS_OK;
}

static enum status reach_job(const struct options *options, const struct cluster *cluster,
			     struct error *err)
{
	struct outcome outcome;
	struct endpoint endpoint;

	find_job(&outcome, options);
	if (options->action == ACTION_LOG && route_may_exist(&outcome)) {
		AUTO_FREE char *log = log_fetch(&outcome, cluster, options->cluster, err);

		return log ? print(log, err) : STATUS_FAILED;
	}
	if (options->action == ACTION_CONNECT && route_may_exist(&outcome))
		return connect_job(&outcome, options, cluster, err);
	if (outcome.status != STATUS_OK) {
		*err = outcome.message;
		return outcome.status;
	}
	if (endpoint_find(&endpoint, &outcome.server, err) < 0)
		return STATUS_FAILED;

	AUTO_FREE char *line = memory_format(
		"%s%c%u\n", endpoint.host, options->action == ACTION_NC ? ' ' : ':', endpoint.port);

	return print(line, err);
}

/* Leaves in `*name` what Slurm's commands must be told: NULL for this host's own cluster. */
static int open_cluster(struct cluster *cluster, const char **name, struct error *err)
{
	guard_arm(PROGRAM, CONTROLLER_S);
	cluster_open(cluster);

	const char *wanted = *name;

	*name = wanted && strcasecmp(wanted, cluster->name) != 0 ? cluster->name : NULL;
	return *name ? cluster_switch(cluster, wanted, err) : 0;
}

static enum status run(int argc, char **argv, struct error *err)
{
	struct options options;
	struct cluster cluster;

	if (getuid() != geteuid() || getgid() != getegid()) {
		error_set(
			err,
			"refusing to run setuid or setgid, as no privilege is needed; chmod ug-s this program");
		return STATUS_FAILED;
	}
	if (options_parse(&options, argc, argv, err) < 0) {
		error_set(err, "%s; see " PROGRAM " --help", err->text);
		return STATUS_USAGE;
	}
	if (options.action == ACTION_HELP)
		return print(options_help, err);
	if (options.action == ACTION_VERSION)
		return print(PROGRAM " " PACKAGE_VERSION "\n", err);
	if (options.action == ACTION_READ_KEYS)
		return read_keys(options.value, err);
	if (options.pass_fd && pass_fd_check(err) < 0)
		return STATUS_USAGE;

	if (open_cluster(&cluster, &options.cluster, err) < 0)
		return STATUS_FAILED;
	if (options.action == ACTION_SSH_CONFIG || options.action == ACTION_KNOWN_HOSTS)
		return print_setup(&options, &cluster, err);
	if (options.action == ACTION_TUNNEL_END)
		return tunnel_end_serve_one(&options.tunnel, &cluster, err) < 0 ? STATUS_FAILED :
										  STATUS_OK;
	if (options.action == ACTION_TUNNEL_SHARED)
		return tunnel_end_serve_many(&cluster, err) < 0 ? STATUS_FAILED : STATUS_OK;
	if (options.action == ACTION_LIST)
		return print_list(options.format, err);
	if (options.action == ACTION_CHECK)
		return check(&options, &cluster, err);
	return reach_job(&options, &cluster, err);
}

/* Else a socket could take a closed stream's number. Writing to these still fails. */
static void fill_standard_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
			_exit(STATUS_FAILED);
}

int main(int argc, char **argv)
{
	struct error err = { "" };

	fill_standard_streams();
	signal(SIGPIPE, SIG_IGN);
	/* Left ignored by our parent, it would hide how our children end. */
	signal(SIGCHLD, SIG_DFL);

	const enum status status = run(argc, argv, &err);

	if (status != STATUS_OK)
		text_print(STDERR_FILENO, PROGRAM ": %s", err.text);
	return (int)status;
}
