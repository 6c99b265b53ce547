#include "spank/server/base/refusals.h"

#include <stdio.h>
#include <unistd.h>

#include "common/util/child.h"
#include "tests/unit/unit.h"

static struct tcp_end peer(unsigned port)
{
	struct tcp_end end;

	snprintf(end.text, sizeof(end.text), "192.0.2.1:%u", port);
	return end;
}

static void assert_reason(const struct refusals *refusals, unsigned port, const char *expected)
{
	const struct error reason = refusals_find(refusals, peer(port));

	ck_assert_str_eq(reason.text, expected);
}

START_TEST(each_client_has_its_own_reason_whichever_fork_kept_it)
{
	struct refusals *refusals = refusals_open();
	const pid_t child = fork();

	if (child == 0) {
		refusals_keep(refusals, peer(1), "first");
		_exit(0);
	}
	child_wait(child);
	refusals_keep(refusals, peer(2), "second");
	assert_reason(refusals, 1, "first");
	assert_reason(refusals, 2, "second");
	assert_reason(refusals, 3, "");
}
END_TEST

START_TEST(port_that_is_used_again_has_no_old_reason)
{
	struct refusals *refusals = refusals_open();

	refusals_keep(refusals, peer(1), "first");
	refusals_keep(refusals, peer(1), "");
	assert_reason(refusals, 1, "");
}
END_TEST

START_TEST(oldest_make_room)
{
	struct refusals *refusals = refusals_open();

	for (unsigned port = 1; port <= 1000; port++)
		refusals_keep(refusals, peer(port), "refused");
	assert_reason(refusals, 1, "");
	assert_reason(refusals, 800, "refused");
	assert_reason(refusals, 1000, "refused");
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_test(tests, each_client_has_its_own_reason_whichever_fork_kept_it);
	tcase_add_test(tests, port_that_is_used_again_has_no_old_reason);
	tcase_add_test(tests, oldest_make_room);
}
