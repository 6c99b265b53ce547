/*
 * The text for the user's own computer. It holds plain words only: some clients run ProxyCommand
 * through a shell and some do not, so no way of quoting would suit them all.
 */
#pragma once

#include <stdbool.h>

#include "common/util/error.h"

struct stanza {
	const char *cluster, *user;
	const char *login;	/* this host, as that computer knows it */
	const char *program;	/* the path of devssh-resolve */
	bool elsewhere;		/* the cluster is not this host's own */
	char *const *variables; /* NAME=VALUE, which `ssh LOGIN COMMAND` may lack; or NULL */
	const char *name;	/* for JOB.NAME; NULL for the cluster's own */
};

bool stanza_takes_login(const char *login);

/* Whether JOB.NAME can be a host's name, and cannot be an address. */
bool stanza_takes_name(const char *name);

/* What follows the last dot in the names of jobs. */
const char *stanza_name(const struct stanza *stanza);

/* These return whole lines, for the caller to free; or NULL if a word would need quoting. */
char *stanza_ssh_config(const struct stanza *stanza, struct error *err);
/* For ~/.ssh/devssh/NAME.conf. The set-up script puts a Host line before them. */
char *stanza_own_settings(const struct stanza *stanza, struct error *err);
char *stanza_known_host(const char *name, const char *public_key, struct error *err);
