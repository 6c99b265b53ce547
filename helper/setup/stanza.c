#include "helper/setup/stanza.h"

#include <arpa/inet.h>
#include <fnmatch.h>
#include <netinet/in.h>
#include <stddef.h>

#include "common/util/memory.h"
#include "common/util/text.h"
#include "helper/base/ciphers.h"

#define ALIAS_PREFIX "devssh-"
#define DIRECTORY "~/.ssh/devssh"
#define SHARE "sh " DIRECTORY "/share"

/* 13 minutes: an outage of ten, and the two that TCP may then wait before it sends again. */
#define ALIVE_INTERVAL "30"
#define ALIVE_COUNT "26"

/* Whatever the user has set for LOGIN, this hop must carry our stream and nothing else. */
#define FIRST_HOP_OPTIONS                                                                          \
	"-o ClearAllForwardings=yes -o RemoteCommand=none -o PermitLocalCommand=no "               \
	"-o ServerAliveInterval=" ALIVE_INTERVAL " -o ServerAliveCountMax=" ALIVE_COUNT            \
	" -c " SSH_CIPHERS

static bool is_plain(const char *what, const char *word, const char *extra, struct error *err)
{
	if (text_is_word(word, extra))
		return true;
	error_set(
		err,
		"%s \"%.300s\" cannot go into an ssh configuration unquoted; write that by hand, with devssh-resolve --connect in its ProxyCommand",
		what, word);
	return false;
}

static bool is_plain_cluster(const char *cluster, struct error *err)
{
	return is_plain("the cluster's name", cluster, "._-", err);
}

bool stanza_takes_login(const char *login)
{
	struct in6_addr address;

	return text_is_word(login, "._-") || inet_pton(AF_INET6, login, &address) == 1;
}

/* By env, as the user's shell on LOGIN may be csh. */
static char *command_of(const struct stanza *stanza, struct error *err)
{
	const bool by_env = stanza->variables && *stanza->variables;
	AUTO_FREE char *words = memory_format("%s", by_env ? "env " : "");

	for (char *const *variable = stanza->variables; by_env && *variable; variable++) {
		if (!is_plain("the variable", *variable, "._-@/+:,=", err))
			return NULL;

		AUTO_FREE char *before = words;

		words = memory_format("%s%s ", before, *variable);
	}
	if (!is_plain("the path", stanza->program, by_env ? "._-@/+:," : "._-@/+:,=", err))
		return NULL;
	return memory_format("%s%s", words, stanza->program);
}

/* What follows "ssh" in the ProxyCommand. It checks every word of the stanza. */
static char *first_hop(const struct stanza *stanza, struct error *err)
{
	if (!is_plain_cluster(stanza->cluster, err) ||
	    !is_plain("your user name", stanza->user, "._-@", err) ||
	    !is_plain("the host name", stanza->login, "._-:", err))
		return NULL;

	AUTO_FREE char *command = command_of(stanza, err);

	if (!command)
		return NULL;
	return memory_format(
		"-T -l %s " FIRST_HOP_OPTIONS " %s %s --connect%s%s --suffix=.%s -- %%h",
		stanza->user, stanza->login, command, stanza->elsewhere ? " --clusters=" : "",
		stanza->elsewhere ? stanza->cluster : "", stanza->cluster);
}

/* The names of jobs. LOGIN is left out, or the way to it would lead through it, without end. */
static char *patterns(const struct stanza *stanza, char separator)
{
	AUTO_FREE char *jobs = memory_format("*.%s", stanza->cluster);

	return fnmatch(jobs, stanza->login, FNM_CASEFOLD) == 0 ?
		       memory_format("%s%c!%s", jobs, separator, stanza->login) :
		       memory_format("%s", jobs);
}

static char *host_block(const struct stanza *stanza, const char *hop)
{
	AUTO_FREE char *hosts = patterns(stanza, ' ');

	return memory_format("Host %s\n"
			     "    User %s\n"
			     "    ProxyCommand ssh %s\n"
			     "    HostKeyAlias " ALIAS_PREFIX "%s\n"
			     "    Ciphers " SSH_CIPHERS "\n"
			     "    ServerAliveInterval " ALIVE_INTERVAL "\n"
			     "    ServerAliveCountMax " ALIVE_COUNT "\n",
			     hosts, stanza->user, hop, stanza->cluster);
}

/* For the first hop, and for the job. Each holds only if share.sh agrees, and then wins. */
static char *sharing_blocks(const struct stanza *stanza, const char *hop)
{
	const char *cluster = stanza->cluster;
	AUTO_FREE char *hosts = patterns(stanza, ',');

	return memory_format("Match originalhost %s exec \"exec " SHARE " check %s %%n\"\n"
			     "    ProxyCommand ssh -S " DIRECTORY
			     "/%s.login -o ControlMaster=auto -o ControlPersist=8h %s\n"
			     "    ControlMaster no\n"
			     "    ControlPersist no\n"
			     "Match originalhost %s exec \"exec " SHARE " suits %s\"\n"
			     "    ControlPath " DIRECTORY "/%%C\n"
			     "    PermitLocalCommand yes\n"
			     "    LocalCommand " SHARE " start %s %%n\n",
			     hosts, cluster, cluster, hop, hosts, cluster, cluster);
}

char *stanza_ssh_config(const struct stanza *stanza, struct error *err)
{
	AUTO_FREE char *hop = first_hop(stanza, err);

	return hop ? host_block(stanza, hop) : NULL;
}

char *stanza_own_file(const struct stanza *stanza, bool shares, struct error *err)
{
	AUTO_FREE char *hop = first_hop(stanza, err);

	if (!hop)
		return NULL;

	AUTO_FREE char *sharing = shares ? sharing_blocks(stanza, hop) : NULL;
	AUTO_FREE char *host = host_block(stanza, hop);

	return memory_format("# Written by devssh setup, which replaces it when run again.\n"
			     "%s%s"
			     "    UserKnownHostsFile " DIRECTORY "/%s.known_hosts\n"
			     "    StrictHostKeyChecking yes\n",
			     sharing ? sharing : "", host, stanza->cluster);
}

char *stanza_known_host(const char *cluster, const char *public_key, struct error *err)
{
	if (!is_plain_cluster(cluster, err))
		return NULL;
	return memory_format(ALIAS_PREFIX "%s %s\n", cluster, public_key);
}
