#include "common/util/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "tests/unit/unit.h"

START_TEST(worker_keeps_only_the_descriptors_that_it_is_given)
{
	const int below = open("/dev/null", O_RDONLY);
	const int kept = dup(below);
	const int above = fcntl(below, F_DUPFD, 100);
	struct worker worker;
	bool is_open[3];

	if (worker_start(&worker, "test", &kept, 1) == 0) {
		is_open[0] = fcntl(below, F_GETFD) >= 0;
		is_open[1] = fcntl(kept, F_GETFD) >= 0;
		is_open[2] = fcntl(above, F_GETFD) >= 0;
		worker_answer(&worker, is_open, sizeof(is_open));
	}
	ck_assert(worker_finish(&worker, is_open, sizeof(is_open), NEVER));
	ck_assert(!is_open[0] && is_open[1] && !is_open[2]);
}
END_TEST

START_TEST(late_worker_is_killed)
{
	struct worker worker;
	int answer = 7;

	if (worker_start(&worker, NULL, NULL, 0) == 0)
		for (;;)
			pause();
	ck_assert(worker_runs(&worker));
	ck_assert(!worker_finish(&worker, &answer, sizeof(answer), 0));
	ck_assert_int_eq(answer, 7);
	ck_assert_int_eq(child_wait(worker.pid), 128 + SIGKILL);
	ck_assert(!worker_runs(&worker));
}
END_TEST

/* The version is a message's first word. */
static const struct {
	uint32_t version_step;
	ssize_t size_step;
} mismatches[] = { { 1, 0 }, { 0, -1 }, { 0, 1 } };

START_TEST(message_of_another_release_is_refused_and_not_read)
{
	uint32_t packet[8] = { 0 };
	int ends[2];
	int value = 7;

	ck_assert_int_eq(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
	ck_assert_int_eq(local_send(ends[0], &(int){ 8 }, sizeof(int), NULL, 0), 0);

	const ssize_t size = read(ends[1], packet, sizeof(packet)) + mismatches[_i].size_step;

	packet[0] += mismatches[_i].version_step;
	ck_assert_int_eq(write(ends[0], packet, (size_t)size), size);
	ck_assert_int_eq(local_await(ends[1], &value, sizeof(value), NULL, 0, 0), -1);
	ck_assert_int_eq(errno, EPROTO);
	ck_assert_int_eq(value, 7);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_test(tests, worker_keeps_only_the_descriptors_that_it_is_given);
	tcase_add_test(tests, late_worker_is_killed);
	ADD_TABLE(tests, message_of_another_release_is_refused_and_not_read, mismatches);
}
