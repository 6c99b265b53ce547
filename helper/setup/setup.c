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

/* A stanza, and what it points to. */
struct gathered {
	struct stanza stanza;
	struct owner owner;
	char *this_host, *program;
	struct list variables;
};

static void release(struct gathered *gathered)
{
	free(gathered->this_host);
	free(gathered->program);
	list_free(&gathered->variables);
}

#define AUTO_RELEASE __attribute__((cleanup(release)))

static int gather(struct gathered *gathered, const struct cluster *cluster, const char *login,
		  bool elsewhere, struct error *err)
{
	if (owner_look_up(&gathered->owner, err) < 0)
		return -1;
	gathered->this_host = login ? NULL : full_host_name();
	gathered->program = program_path();

	/* A login profile may have set these, and `ssh LOGIN COMMAND` reads none. */
	add_configuration(&gathered->variables, cluster);
	add_commands(&gathered->variables);

	gathered->stanza = (struct stanza){ .cluster = cluster->name,
					    .user = gathered->owner.name,
					    .login = login ? login : gathered->this_host,
					    .program = gathered->program,
					    .elsewhere = elsewhere,
					    .variables = gathered->variables.items };
	return 0;
}

char *setup_ssh_config(const struct cluster *cluster, const char *login, bool elsewhere,
		       struct error *err)
{
	AUTO_RELEASE struct gathered gathered = { 0 };

	if (gather(&gathered, cluster, login, elsewhere, err) < 0)
		return NULL;
	return stanza_ssh_config(&gathered.stanza, err);
}

static char *known_host_for(const char *name, struct error *err)
{
	struct owner owner;

	if (owner_look_up(&owner, err) < 0 || host_key_ensure(owner.home, err) < 0)
		return NULL;

	AUTO_FREE char *key = host_key_public(owner.home, err);

	return key ? stanza_known_host(name, key, err) : NULL;
}

char *setup_known_hosts(const struct cluster *cluster, struct error *err)
{
	return known_host_for(cluster->name, err);
}

char *setup_script(const struct cluster *cluster, const char *login, const char *name,
		   const struct list *jobs, bool elsewhere, bool powershell, struct error *err)
{
	AUTO_RELEASE struct gathered gathered = { 0 };
	AUTO_FREE char *known_host = known_host_for(name ? name : cluster->name, err);

	if (!known_host || gather(&gathered, cluster, login, elsewhere, err) < 0)
		return NULL;
	gathered.stanza.name = name;
	return script_make(&gathered.stanza, jobs, known_host, cluster->controller, powershell,
			   err);
}
