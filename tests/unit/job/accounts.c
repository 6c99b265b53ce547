#include "spank/session/accounts.h"

#include <stdlib.h>

#include "tests/unit/unit.h"

#define SUBUID "bob:100000:65536\nalice:165536:65536\n1001:400000:10\nalice2:500000:10\n"

static const struct {
	const char *subuid, *login_defs;
	uint32_t uid;
	enum account_kind kind;
} cases[] = {
	{ "", "", 1001, ACCOUNT_OWNER },
	{ "", "", 1000, ACCOUNT_OTHER },
	{ "", "", 1002, ACCOUNT_OTHER },
	{ "", "", 0, ACCOUNT_SERVICE },
	{ "", "", 999, ACCOUNT_SERVICE },
	{ "", "", 65534, ACCOUNT_SERVICE },
	{ "", "", 65535, ACCOUNT_OTHER },
	{ "", "# UID_MIN 5\nSYS_UID_MIN 100\n UID_MIN\t\t 500\r\n", 499, ACCOUNT_SERVICE },
	{ "", "# UID_MIN 5\nSYS_UID_MIN 100\n UID_MIN\t\t 500\r\n", 500, ACCOUNT_OTHER },
	{ "", "UID_MIN 10000\n", 2000, ACCOUNT_OTHER },
	{ SUBUID, "", 165535, ACCOUNT_OTHER },
	{ SUBUID, "", 165536, ACCOUNT_OWNER },
	{ SUBUID, "", 231071, ACCOUNT_OWNER },
	{ SUBUID, "", 231072, ACCOUNT_OTHER },
	{ SUBUID, "", 400009, ACCOUNT_OWNER },
	{ SUBUID, "", 500000, ACCOUNT_OTHER },
	{ "alice:2000:10\r\n", "", 2009, ACCOUNT_OWNER },
	{ "alice\nalice:2000\nalice:2000:-1\n#alice:2000:1", "", 2000, ACCOUNT_OTHER },
	{ "alice:4294967290:5000", "", 1002, ACCOUNT_OTHER },
};

START_TEST(uid_is_of_its_kind)
{
	struct accounts accounts = { 0 };

	accounts_parse(&accounts, 1001, "alice", cases[_i].subuid, cases[_i].login_defs);
	ck_assert_int_eq(accounts_kind(&accounts, cases[_i].uid), cases[_i].kind);
	free(accounts.ranges);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, uid_is_of_its_kind, cases);
}
