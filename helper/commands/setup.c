#include "helper/commands/setup.h"

#include <limits.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

#include "common/auth/host_key.h"
#include "common/auth/owner.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "helper/base/program.h"
#include "helper/commands/stanza.h"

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

char *setup_ssh_config(const struct cluster *cluster, const char *login, bool elsewhere,
		       struct error *err)
{
	struct owner owner;

	if (owner_look_up(&owner, err) < 0)
		return NULL;

	AUTO_FREE char *this_host = login ? NULL : full_host_name();
	AUTO_FREE char *program = program_path();
	const struct stanza stanza = { cluster->name, owner.name, login ? login : this_host,
				       program, elsewhere };

	return stanza_ssh_config(&stanza, err);
}

char *setup_known_hosts(const struct cluster *cluster, struct error *err)
{
	struct owner owner;

	if (owner_look_up(&owner, err) < 0 || host_key_ensure(owner.home, err) < 0)
		return NULL;

	AUTO_FREE char *key = host_key_public(owner.home, err);

	return key ? stanza_known_host(cluster->name, key, err) : NULL;
}
