#include "spank/server/preauth/waiting.h"

#include "tests/unit/server/clients.h"

static void assert_released(int fd, bool proved)
{
	ck_assert(waiting_has_ready(&waiting, proved));

	const struct client client = waiting_release(&waiting, proved);

	ck_assert(is_client(&client, fd));
	ck_assert_int_eq(client.proved, proved);
}

static const struct {
	const char *opening, *credential;
	bool require_munge;
	enum { PROVED, UNPROVED, REFUSED } outcome;
	const char *answer;
} hellos[] = {
	{ OPENING "ssh\n", "the owner's\n", false, PROVED, "the server's" },
	{ OPENING "log\n", "the owner's\n", true, PROVED, "the server's" },
	{ OPENING "ssh\n", "unsigned\n", false, UNPROVED, "unsigned" },
	{ OPENING "host\n", "finds no munged\n", false, UNPROVED, "unsigned" },
	{ OPENING "ssh\n", "a stranger's\n", false, REFUSED, "refused not the owner's" },
	{ OPENING "ssh\n", "unsigned\n", true, REFUSED, "require_munge=yes" },
	{ OPENING "ssh\n", "finds no munged\n", true, REFUSED, "require_munge=yes" },
	{ OPENING "log\n", "unsigned\n", false, REFUSED, "only MUNGE can prove" },
	{ OPENING "check\n", "finds no munged\n", false, REFUSED, "only MUNGE can prove" },
};

START_TEST(only_the_owners_credential_proves_a_client)
{
	server.job.settings.require_munge = hellos[_i].require_munge;

	const int fd = begin_hello(hellos[_i].opening, hellos[_i].credential);

	if (strcmp(hellos[_i].credential, "unsigned\n") != 0)
		turn(-1);

	const struct hello_line answer = hear(fd);

	ASSERT_CONTAINS(answer.text, hellos[_i].answer);
	ck_assert_int_eq(waiting_has_ready(&waiting, true), hellos[_i].outcome == PROVED);
	ck_assert_int_eq(waiting_has_ready(&waiting, false), hellos[_i].outcome == UNPROVED);
	ck_assert_uint_eq(waiting.count, hellos[_i].outcome != REFUSED);
}
END_TEST

START_TEST(plain_client_is_unproved_and_its_bytes_stay_unread)
{
	say(arrive(), BANNER);
	ck_assert(!waiting_has_ready(&waiting, true));
	ck_assert(waiting_has_ready(&waiting, false));

	const struct client client = waiting_release(&waiting, false);

	ASSERT_CONTAINS(hear(client.fd).text, "SSH-2.0-test");
}
END_TEST

START_TEST(plain_client_is_dropped_under_require_munge)
{
	server.job.settings.require_munge = true;
	say(arrive(), BANNER);
	arrive();
	let_pass(1000);
	ck_assert_uint_eq(waiting.count, 0);
}
END_TEST

START_TEST(silent_client_is_ready_after_a_second_and_dropped_after_two_minutes)
{
	const int fd = arrive();

	let_pass(999);
	ck_assert(!waiting_has_ready(&waiting, false));
	let_pass(1);
	ck_assert(waiting_has_ready(&waiting, false));
	let_pass(119999);
	ck_assert_uint_eq(waiting.count, 1);
	let_pass(1);
	assert_dropped(fd);
}
END_TEST

START_TEST(unfinished_hello_is_refused_at_its_deadline)
{
	const int fd = say(arrive(), HELLO_TAG);

	let_pass(HELLO_DEADLINE_MS - 1);
	ck_assert_uint_eq(waiting.count, 1);
	let_pass(1);

	const struct hello_line answer = hear(fd);

	ASSERT_CONTAINS(answer.text, "refused the hello was not finished in time");
	ck_assert_uint_eq(waiting.count, 0);
}
END_TEST

/* Four are with munged; the others must not each wait out a turn of their own. */
START_TEST(hung_munged_leaves_every_client_unproved_at_once)
{
	int fds[10];

	for (size_t i = 0; i < COUNT_OF(fds); i++)
		fds[i] = begin_hello(OPENING "ssh\n", "hangs munged\n");
	let_pass(2999);
	ck_assert(!waiting_has_ready(&waiting, false));
	let_pass(1);
	for (size_t i = COUNT_OF(fds); i-- > 0;)
		assert_released(fds[i], false);
}
END_TEST

START_TEST(newest_goes_first_and_the_silent_last)
{
	const int older = say(arrive(), BANNER);
	const int newer = say(arrive(), BANNER);
	const int silent = arrive();

	let_pass(1000);
	assert_released(newer, false);
	assert_released(older, false);
	assert_released(silent, false);
	ck_assert_uint_eq(waiting.count, 0);
}
END_TEST

START_TEST(flood_drops_strangers_but_not_the_owner_or_a_hello_in_progress)
{
	const int owner = owner_arrives();
	const int greeter = say(arrive(), OPENING "ssh\n");
	const int first_stranger = say(arrive(), BANNER);

	for (int i = 0; i < WAITING_MAX + 20; i++)
		say(arrive(), BANNER);
	ck_assert_uint_eq(waiting.count, WAITING_MAX);
	assert_dropped(first_stranger);
	assert_released(owner, true);
	say(greeter, "the owner's\n");
	turn(-1);
	assert_released(greeter, true);
}
END_TEST

START_TEST(client_that_leaves_or_floods_is_dropped)
{
	static const char flood[20000];
	const int flooder = say(arrive(), BANNER);

	close(say(arrive(), BANNER));
	ck_assert_int_eq(fd_write_all(flooder, flood, sizeof(flood)), 0);
	while (waiting.count > 0)
		turn(-1);
	assert_dropped(flooder);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, only_the_owners_credential_proves_a_client, hellos);
	tcase_add_test(tests, plain_client_is_unproved_and_its_bytes_stay_unread);
	tcase_add_test(tests, plain_client_is_dropped_under_require_munge);
	tcase_add_test(tests, silent_client_is_ready_after_a_second_and_dropped_after_two_minutes);
	tcase_add_test(tests, unfinished_hello_is_refused_at_its_deadline);
	tcase_add_test(tests, hung_munged_leaves_every_client_unproved_at_once);
	tcase_add_test(tests, newest_goes_first_and_the_silent_last);
	tcase_add_test(tests, flood_drops_strangers_but_not_the_owner_or_a_hello_in_progress);
	tcase_add_test(tests, client_that_leaves_or_floods_is_dropped);
}
