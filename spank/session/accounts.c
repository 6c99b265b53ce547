#include "accounts.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"

#define FILE_MAX ((size_t)64 << 20)
#define NOBODY 65534
/* A higher UID_MIN is no sign that the directory service has no people below it. */
#define FIRST_PERSON_MAX 1000
/* systemd keeps a file here, named by the uid, for each service with DynamicUser=yes. */
#define DYNAMIC_UIDS "/run/systemd/dynamic-uid/[0-9]*"

static void add(struct accounts *accounts, uint32_t first, uint32_t count, enum account_kind kind)
{
	*ARRAY_ADD(accounts->ranges, accounts->count) = (struct uid_range){ first, count, kind };
}

/* Each line is USER:FIRST:COUNT, where USER is a name or a uid. */
static void add_subordinates(struct accounts *accounts, uint32_t owner, const char *name,
			     const char *subuid)
{
	AUTO_FREE char *copy = memory_format("%s", subuid);

	for (char *rest = copy; rest;) {
		char *line = strsep(&rest, "\r\n");
		const char *user = strsep(&line, ":");
		const char *first_text = strsep(&line, ":");
		uint32_t uid;
		uint32_t first;
		uint32_t count;

		if (line && text_to_number(first_text, &first) && text_to_number(line, &count) &&
		    (strcmp(user, name) == 0 || (text_to_number(user, &uid) && uid == owner)))
			add(accounts, first, count, ACCOUNT_OWNER);
	}
}

static uint32_t first_person(const char *login_defs)
{
	uint32_t lowest = FIRST_PERSON_MAX;

	for (const char *line = login_defs; *line; line += strcspn(line, "\n")) {
		line += strspn(line, " \t\r\n");

		const char *value = text_after(line, "UID_MIN");
		uint32_t uid;

		if (value && text_scan_number(value + strspn(value, " \t\""), &uid) && uid < lowest)
			lowest = uid;
	}
	return lowest;
}

void accounts_parse(struct accounts *accounts, uint32_t owner, const char *name, const char *subuid,
		    const char *login_defs)
{
	add(accounts, owner, 1, ACCOUNT_OWNER);
	add_subordinates(accounts, owner, name, subuid);
	add(accounts, 0, first_person(login_defs), ACCOUNT_SERVICE);
	add(accounts, NOBODY, 1, ACCOUNT_SERVICE);
}

void accounts_read(struct accounts *accounts, uint32_t owner, const char *name)
{
	AUTO_FREE char *subuid = fd_read_path(AT_FDCWD, "/etc/subuid", FILE_MAX, NULL);
	AUTO_FREE char *login_defs = fd_read_path(AT_FDCWD, "/etc/login.defs", FILE_MAX, NULL);
	glob_t dynamic;
	uint32_t uid;

	accounts_parse(accounts, owner, name, subuid ? subuid : "", login_defs ? login_defs : "");
	if (glob(DYNAMIC_UIDS, GLOB_NOSORT, NULL, &dynamic) != 0)
		return;
	for (size_t i = 0; i < dynamic.gl_pathc; i++)
		if (text_to_number(basename(dynamic.gl_pathv[i]), &uid))
			add(accounts, uid, 1, ACCOUNT_SERVICE);
	globfree(&dynamic);
}

enum account_kind accounts_kind(const struct accounts *accounts, uint32_t uid)
{
	for (size_t i = 0; i < accounts->count; i++) {
		const struct uid_range *range = &accounts->ranges[i];

		if (uid >= range->first && uid - range->first < range->count)
			return range->kind;
	}
	return ACCOUNT_OTHER;
}
