/* Whether a uid of the host is the job's owner, a service of the system, or another person. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum account_kind { ACCOUNT_OWNER, ACCOUNT_SERVICE, ACCOUNT_OTHER };

/* Starts out as { 0 }, where every uid is another person's. */
struct accounts {
	struct uid_range {
		uint32_t first, count;
		enum account_kind kind;
	} * ranges;
	size_t count;
};

/* Adds the owner's uids and the services', from the texts of /etc/subuid and /etc/login.defs. */
void accounts_parse(struct accounts *accounts, uint32_t owner, const char *name, const char *subuid,
		    const char *login_defs);

/* The same from the files under our root. It also adds the uids that systemd has given services. */
void accounts_read(struct accounts *accounts, uint32_t owner, const char *name);

enum account_kind accounts_kind(const struct accounts *accounts, uint32_t uid);
