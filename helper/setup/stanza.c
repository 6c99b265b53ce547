#include "stanza.h"

#include <arpa/inet.h>
#include <fnmatch.h>
#include <netinet/in.h>
#include <stddef.h>
#include <string.h>

#include "common/util/memory.h"
#include "common/util/text.h"
#include "helper/base/ciphers.h"

#define ALIAS_PREFIX "devssh-"
#define LOGIN_MARKS "._-+/"
#define NAME_MARKS "._-"
#define NAME_LENGTH_MAX 127

/*
 * A week. For a job, this time includes the passphrase and second factor of the login node, and
 * --wait. Some clients take 0 for no time at all.
 */
#define CONNECT_TIMEOUT "604800"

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

bool stanza_takes_login(const char *login)
{
	struct in6_addr address;

	return text_is_word(login, LOGIN_MARKS) || inet_pton(AF_INET6, login, &address) == 1;
}

bool stanza_takes_name(const char *name)
{
	const char *dot = strrchr(name, '.');
	const char *last = dot ? dot + 1 : name;

	return text_is_word(name, NAME_MARKS) && strlen(name) <= NAME_LENGTH_MAX && *name != '.' &&
	       !strstr(name, "..") && last[strspn(last, "0123456789")] != '\0';
}

const char *stanza_name(const struct stanza *stanza)
{
	return stanza->name ? stanza->name : stanza->cluster;
}

/* The variables are set with env, since the user's shell on LOGIN may be csh. */
static char *command_of(const struct stanza *stanza, struct error *err)
{
	const bool by_env = stanza->variables && *stanza->variables;
	AUTO_FREE char *words = memory_format("%s", by_env ? "env " : "");

	for (char *const *variable = stanza->variables; by_env && *variable; variable++) {
		if (!is_plain("the variable", *variable, "._-@/+:,=", err))
			return NULL;
		memory_append(&words, "%s ", *variable);
	}
	if (!is_plain("the path", stanza->program, by_env ? "._-@/+:," : "._-@/+:,=", err))
		return NULL;
	return memory_format("%s%s", words, stanza->program);
}

/* What follows "ssh" in the ProxyCommand. It checks every word of the stanza. */
static char *first_hop(const struct stanza *stanza, struct error *err)
{
	const char *name = stanza_name(stanza);

	if (!is_plain("the cluster's name", stanza->cluster, NAME_MARKS, err) ||
	    !is_plain("the cluster's name", name, NAME_MARKS, err) ||
	    !is_plain("your user name", stanza->user, "._-@", err) ||
	    !is_plain("the host name", stanza->login, LOGIN_MARKS ":", err))
		return NULL;

	AUTO_FREE char *command = command_of(stanza, err);
	/* Only a suffix that is the cluster's own name overrules a SLURM_CLUSTERS on LOGIN. */
	const bool names_cluster = stanza->elsewhere || strcmp(name, stanza->cluster) != 0;

	if (!command)
		return NULL;
	return memory_format(
		"-T -l %s " FIRST_HOP_OPTIONS " %s %s --connect%s%s --suffix=.%s -- %%h",
		stanza->user, stanza->login, command, names_cluster ? " --clusters=" : "",
		names_cluster ? stanza->cluster : "", name);
}

static char *settings_of(const struct stanza *stanza, struct error *err)
{
	AUTO_FREE char *hop = first_hop(stanza, err);

	if (!hop)
		return NULL;
	return memory_format("    User %s\n"
			     "    ProxyCommand ssh %s\n"
			     "    ConnectTimeout " CONNECT_TIMEOUT "\n"
			     "    HostKeyAlias " ALIAS_PREFIX "%s\n"
			     "    Ciphers " SSH_CIPHERS "\n"
			     "    ServerAliveInterval " ALIVE_INTERVAL "\n"
			     "    ServerAliveCountMax " ALIVE_COUNT "\n",
			     stanza->user, hop, stanza_name(stanza));
}

char *stanza_ssh_config(const struct stanza *stanza, struct error *err)
{
	AUTO_FREE char *settings = settings_of(stanza, err);
	AUTO_FREE char *jobs = memory_format("*.%s", stanza_name(stanza));

	if (!settings)
		return NULL;
	/* If LOGIN matched the pattern, its own ProxyCommand would call itself without end. */
	if (fnmatch(jobs, stanza->login, FNM_CASEFOLD) == 0)
		return memory_format("Host %s !%s\n%s", jobs, stanza->login, settings);
	return memory_format("Host %s\n%s", jobs, settings);
}

char *stanza_own_settings(const struct stanza *stanza, struct error *err)
{
	AUTO_FREE char *settings = settings_of(stanza, err);

	if (!settings)
		return NULL;
	return memory_format("%s"
			     "    UserKnownHostsFile ~/.ssh/devssh/%s.known_hosts\n"
			     "    StrictHostKeyChecking yes\n",
			     settings, stanza_name(stanza));
}

char *stanza_known_host(const char *name, const char *public_key, struct error *err)
{
	if (!is_plain("the cluster's name", name, NAME_MARKS, err))
		return NULL;
	return memory_format(ALIAS_PREFIX "%s %s\n", name, public_key);
}
