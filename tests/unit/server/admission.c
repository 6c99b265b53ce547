#include "spank/server/preauth/admission.h"

#include "common/util/local.h"
#include "spank/server/connection/supervisor.h"
#include "tests/unit/server/clients.h"

#define AT_ONCE 8

static struct admission admission;

/* In the order of starting: each supervisor's end of its channel, and its client. */
static struct {
	int channel;
	struct client client;
} started[2 * WAITING_MAX];
static size_t started_count;

int supervisor_start(const struct server *unused, const struct client *client)
{
	int ends[2];

	(void)unused;
	ck_assert_int_eq(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
	started[started_count].client = *client;
	started[started_count++].channel = ends[1];
	return ends[0];
}

static int64_t admit(void)
{
	return admission_admit(&admission, &waiting, &server);
}

static void attend(void)
{
	struct pollfd watched[COUNT_OF(started)];

	admission_watch(&admission, watched);
	ck_assert_int_gt(poll(watched, admission.count, -1), 0);
	admission_attend(&admission, watched, &server);
}

static void report(size_t index, enum news_kind kind)
{
	const struct news news = { kind, { "SHA256:abc", "guest" } };

	ck_assert_int_eq(local_send(started[index].channel, &news, sizeof(news), NULL, 0), 0);
	attend();
}

static bool was_told_to_end(size_t index)
{
	return fd_wait(started[index].channel, POLLIN, 0) == 0;
}

static void strangers_arrive(size_t count)
{
	while (count-- > 0)
		say(arrive(), BANNER);
}

START_TEST(ninth_stranger_replaces_the_oldest_after_five_seconds)
{
	strangers_arrive(AT_ONCE + 1);
	ck_assert_int_eq(admit(), now_ms + 5000);
	now_ms += 4999;
	admit();
	ck_assert_uint_eq(started_count, AT_ONCE);
	ck_assert(!was_told_to_end(0));
	now_ms++;
	ck_assert_int_eq(admit(), NEVER);
	ck_assert_uint_eq(started_count, AT_ONCE + 1);
	ck_assert(was_told_to_end(0) && !was_told_to_end(1));
}
END_TEST

START_TEST(stranger_keeps_its_sshd_while_nobody_waits)
{
	strangers_arrive(AT_ONCE);
	admit();
	now_ms += 60000;
	ck_assert_int_eq(admit(), NEVER);
	ck_assert(!was_told_to_end(0));
}
END_TEST

START_TEST(login_by_key_makes_room_and_is_never_ended_for_a_stranger)
{
	strangers_arrive(3 * (size_t)AT_ONCE);
	admit();
	report(0, NEWS_KEY_LOGIN);
	report(0, NEWS_KEY);
	ASSERT_CONTAINS(last_audit, "method=publickey key=SHA256:abc key_of=guest");
	admit();
	ck_assert_uint_eq(started_count, AT_ONCE + 1);
	now_ms += 5000;
	admit();
	ck_assert(!was_told_to_end(0) && was_told_to_end(1));
}
END_TEST

START_TEST(owner_does_not_queue_behind_strangers)
{
	strangers_arrive(100);
	admit();

	const int owner = owner_arrives();

	admit();
	ck_assert_uint_eq(started_count, AT_ONCE + 1);
	ck_assert(started[AT_ONCE].client.proved && is_client(&started[AT_ONCE].client, owner));
}
END_TEST

START_TEST(owners_key_exchanges_are_paced_but_not_capped)
{
	for (int i = 0; i < 2 * AT_ONCE + 1; i++)
		owner_arrives();
	ck_assert_int_eq(admit(), now_ms + 1000);
	ck_assert_uint_eq(started_count, AT_ONCE);
	report(0, NEWS_KEYLESS_LOGIN);
	ASSERT_CONTAINS(last_audit, "method=munge");
	admit();
	ck_assert_uint_eq(started_count, AT_ONCE + 1);
	now_ms += 1000;
	ck_assert_int_eq(admit(), NEVER);
	ck_assert_uint_eq(admission.count, 2 * AT_ONCE + 1);
}
END_TEST

START_TEST(pacing_stops_while_the_waiting_list_is_full)
{
	for (int i = 0; i < AT_ONCE + 1; i++)
		owner_arrives();
	strangers_arrive(AT_ONCE);
	admit();
	ck_assert(waiting_has_ready(&waiting, true));
	strangers_arrive(WAITING_MAX - 1);
	admit();
	ck_assert(!waiting_has_ready(&waiting, true));
}
END_TEST

START_TEST(only_a_login_counts_as_connected)
{
	strangers_arrive(1);
	admit();
	ck_assert_int_eq(admission_best_standing(&admission), STANDING_STRANGER);
	report(0, NEWS_KEY_LOGIN);
	ck_assert_int_eq(admission_best_standing(&admission), STANDING_CONNECTED);
	report(0, NEWS_SILENT);
	ck_assert_int_eq(admission_best_standing(&admission), STANDING_ABSENT);
	close(started[0].channel);
	attend();
	ck_assert_uint_eq(admission.count, 0);
}
END_TEST

START_TEST(logout_is_written_once_and_counts_from_the_login)
{
	strangers_arrive(1);
	admit();
	now_ms += 3000;
	report(0, NEWS_KEY_LOGIN);
	report(0, NEWS_SILENT);
	now_ms += 61000;
	report(0, NEWS_LOGOUT);
	ASSERT_CONTAINS(last_audit, " duration=61s");
	*last_audit = '\0';
	admission_close(&admission, &server);
	ck_assert_str_eq(last_audit, "");
}
END_TEST

START_TEST(closing_tells_every_supervisor)
{
	strangers_arrive(1);
	owner_arrives();
	admit();
	admission_close(&admission, &server);
	ck_assert(was_told_to_end(0) && was_told_to_end(1));
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_test(tests, ninth_stranger_replaces_the_oldest_after_five_seconds);
	tcase_add_test(tests, stranger_keeps_its_sshd_while_nobody_waits);
	tcase_add_test(tests, login_by_key_makes_room_and_is_never_ended_for_a_stranger);
	tcase_add_test(tests, owner_does_not_queue_behind_strangers);
	tcase_add_test(tests, owners_key_exchanges_are_paced_but_not_capped);
	tcase_add_test(tests, pacing_stops_while_the_waiting_list_is_full);
	tcase_add_test(tests, only_a_login_counts_as_connected);
	tcase_add_test(tests, logout_is_written_once_and_counts_from_the_login);
	tcase_add_test(tests, closing_tells_every_supervisor);
}
