#include "setup.h"

#include <libgen.h>
#include <limits.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/auth/host_key.h"
#include "common/auth/owner.h"
#include "common/slurm/command.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "config.h"
#include "helper/base/program.h"
#include "script.h"
#include "stanza.h"

static char *full_host_name(void)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_CANONNAME };
	char name[HOST_NAME_MAX + 1] = "";
	struct addrinfo *address;

	gethostname(name, sizeof(name) - 1);
	if (strchr(name, '.') || getaddrinfo(name, NULL, &hints, &address) != 0)
		return memory_format("%s", name);

	/* Some hosts files list the host's name as an alias of localhost. */
	const char *full = address->ai_canonname;
	char *result = memory_format("%s", full && !text_after(full, "localhost") ? full : name);

	freeaddrinfo(address);
	return result;
}

/* Slurm sets SLURM_CONF in every job: to its usual file, or to a copy that only the job has. */
static bool is_set_by_slurm(const char *conf)
{
	return getenv("SLURM_JOB_ID") &&
	       (strcmp(conf, "/etc/slurm/slurm.conf") == 0 || text_after(conf, "/proc/") ||
		text_after(conf, "/run/slurm/") || strstr(conf, "/conf-cache/"));
}

static void add_configuration(struct list *variables, const struct cluster *cluster)
{
	const char *conf = cluster->was_given_conf ? getenv("SLURM_CONF") : NULL;
	const char *server = getenv("SLURM_CONF_SERVER");

	if (conf && *conf && !is_set_by_slurm(conf)) {
		AUTO_FREE char *absolute = *conf == '/' ? NULL : realpath(conf, NULL);

		variables_set(variables, "SLURM_CONF", absolute ? absolute : conf);
	}
	if (server && *server)
		variables_set(variables, "SLURM_CONF_SERVER", server);
}

/* Names the directory of Slurm's commands, unless it is the one that the build found. */
static void add_commands(struct list *variables)
{
	AUTO_FREE char *srun = command_find("srun");
	AUTO_FREE char *target = srun ? realpath(srun, NULL) : NULL;
	AUTO_FREE char *built = realpath(SLURM_BINDIR "/srun", NULL);

	/* An srun under /proc is lent to one session, and goes when that session ends. */
	if (target && !text_after(srun, "/proc/") && (!built || strcmp(target, built) != 0))
		variables_set(variables, SLURM_BIN_VARIABLE, dirname(srun));
}

char *setup_known_hosts(const char *name, struct error *err)
{
	struct owner owner;

	if (owner_look_up(&owner, err) < 0 || host_key_ensure(owner.home, err) < 0)
		return NULL;

	AUTO_FREE char *key = host_key_public(owner.home, err);

	return key ? stanza_known_host(name, key, err) : NULL;
}

char *setup_text(const struct setup_request *request, struct error *err)
{
	const struct cluster *cluster = request->cluster;
	AUTO_FREE char *this_host = request->login ? NULL : full_host_name();
	AUTO_FREE char *program = program_path();
	AUTO_LIST struct list variables = { 0 };
	struct owner owner;

	if (owner_look_up(&owner, err) < 0)
		return NULL;
	/* A login profile may have set these, and `ssh LOGIN COMMAND` reads none. */
	add_configuration(&variables, cluster);
	add_commands(&variables);

	const struct stanza stanza = { .cluster = cluster->name,
				       .user = owner.name,
				       .login = request->login ? request->login : this_host,
				       .program = program,
				       .elsewhere = cluster_elsewhere(),
				       .variables = variables.items,
				       .name = request->name };

	if (request->form == SETUP_SSH_CONFIG)
		return stanza_ssh_config(&stanza, err);

	AUTO_FREE char *known_host = setup_known_hosts(stanza_name(&stanza), err);

	if (!known_host)
		return NULL;
	return script_make(&stanza, request->jobs, known_host, cluster->controller,
			   request->form == SETUP_POWERSHELL, err);
}
