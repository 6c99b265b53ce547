#include "helper/commands/stanza.h"

#include <arpa/inet.h>
#include <fnmatch.h>
#include <netinet/in.h>
#include <stddef.h>

#include "common/util/memory.h"
#include "common/util/text.h"

#define ALIAS_PREFIX "devssh-"

/*
 * AES-GCM is the fastest on any recent CPU. The list is spelt out because "^" needs OpenSSH 8.2,
 * and has no ChaCha20 because a client in FIPS mode would reject it.
 */
#define CIPHERS "aes128-gcm@openssh.com,aes256-gcm@openssh.com,aes128-ctr,aes192-ctr,aes256-ctr"

/* Whatever the user has set for LOGIN, this hop must carry our stream and nothing else. */
#define FIRST_HOP_OPTIONS                                                                          \
	"-o ClearAllForwardings=yes -o RemoteCommand=none -o PermitLocalCommand=no -c " CIPHERS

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

char *stanza_ssh_config(const struct stanza *stanza, struct error *err)
{
	if (!is_plain_cluster(stanza->cluster, err) ||
	    !is_plain("your user name", stanza->user, "._-@", err) ||
	    !is_plain("the host name", stanza->login, "._-:", err) ||
	    !is_plain("the path", stanza->program, "._-@/+:,=", err))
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
		"    Ciphers " CIPHERS "\n"
		"    ServerAliveInterval 30\n"
		"    ServerAliveCountMax 6\n",
		pattern, loops ? " !" : "", loops ? stanza->login : "", stanza->user, stanza->user,
		stanza->login, stanza->program, stanza->elsewhere ? " --clusters=" : "",
		stanza->elsewhere ? stanza->cluster : "", stanza->cluster, stanza->cluster);
}

char *stanza_known_host(const char *cluster, const char *public_key, struct error *err)
{
	if (!is_plain_cluster(cluster, err))
		return NULL;
	return memory_format(ALIAS_PREFIX "%s %s\n", cluster, public_key);
}
