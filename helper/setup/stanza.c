#include "helper/setup/stanza.h"

#include <arpa/inet.h>
#include <fnmatch.h>
#include <netinet/in.h>
#include <stddef.h>

#include "common/util/memory.h"
#include "common/util/text.h"
#include "helper/base/ciphers.h"

#define ALIAS_PREFIX "devssh-"

/* Whatever the user has set for LOGIN, this hop must carry our stream and nothing else. */
#define FIRST_HOP_OPTIONS                                                                          \
	"-o ClearAllForwardings=yes -o RemoteCommand=none -o PermitLocalCommand=no -c " SSH_CIPHERS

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

char *stanza_ssh_config(const struct stanza *stanza, struct error *err)
{
	if (!is_plain_cluster(stanza->cluster, err) ||
	    !is_plain("your user name", stanza->user, "._-@", err) ||
	    !is_plain("the host name", stanza->login, "._-:", err))
		return NULL;

	AUTO_FREE char *command = command_of(stanza, err);

	if (!command)
		return NULL;

	AUTO_FREE char *pattern = memory_format("*.%s", stanza->cluster);
	/* Else the way to LOGIN would lead through LOGIN, without end. */
	const bool loops = fnmatch(pattern, stanza->login, FNM_CASEFOLD) == 0;

	return memory_format(
		"Host %s%s%s\n"
		"    User %s\n"
		"    ProxyCommand ssh -T -l %s " FIRST_HOP_OPTIONS
		" %s %s --connect%s%s --suffix=.%s -- %%h\n"
		"    HostKeyAlias " ALIAS_PREFIX "%s\n"
		"    Ciphers " SSH_CIPHERS "\n"
		"    ServerAliveInterval 30\n"
		"    ServerAliveCountMax 6\n",
		pattern, loops ? " !" : "", loops ? stanza->login : "", stanza->user, stanza->user,
		stanza->login, command, stanza->elsewhere ? " --clusters=" : "",
		stanza->elsewhere ? stanza->cluster : "", stanza->cluster, stanza->cluster);
}

char *stanza_known_host(const char *cluster, const char *public_key, struct error *err)
{
	if (!is_plain_cluster(cluster, err))
		return NULL;
	return memory_format(ALIAS_PREFIX "%s %s\n", cluster, public_key);
}
