#include "spank/server/base/processes.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/util/child.h"
#include "common/util/clock.h"
#include "tests/unit/unit.h"

#define LISTERS 16
#define ROUNDS 10

static bool is_listed(pid_t pid)
{
	AUTO_PROCESSES struct processes all = processes_list();
	const struct process *process = processes_find(&all, pid);

	return process && processes_descends(&all, process, getpid());
}

/* A child that lists processes without end, and so often holds the lock. */
static pid_t start_lister(void)
{
	const pid_t pid = fork();

	if (pid != 0)
		return pid;
	for (;; clock_sleep(1))
		is_listed(1);
}

static bool sees_child_come_and_go(void)
{
	const pid_t child = start_lister();
	const bool came = is_listed(child);

	if (child < 0)
		return false;
	kill(child, SIGKILL);
	child_wait(child);
	return came && !is_listed(child);
}

START_TEST(list_is_current_alone)
{
	ck_assert(sees_child_come_and_go());
}
END_TEST

/* The children that are killed also leave the lock and the list in every state. */
START_TEST(list_is_current_when_shared)
{
	pid_t listers[LISTERS];

	processes_share();
	for (int i = 0; i < LISTERS; i++) {
		listers[i] = fork();
		ck_assert_int_ge(listers[i], 0);
		for (int round = 0; listers[i] == 0; round++)
			if (round == ROUNDS || !sees_child_come_and_go())
				_exit(round == ROUNDS ? EXIT_SUCCESS : EXIT_FAILURE);
	}
	for (int i = 0; i < LISTERS; i++)
		ck_assert_int_eq(child_wait(listers[i]), EXIT_SUCCESS);
}
END_TEST

START_TEST(stopped_lister_is_not_waited_for)
{
	processes_share();

	const pid_t lister = start_lister();

	ck_assert_int_gt(lister, 0);
	ck_assert(is_listed(lister));
	kill(lister, SIGSTOP);

	const bool listed = is_listed(lister);

	kill(lister, SIGKILL);
	ck_assert(listed);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_test(tests, list_is_current_alone);
	tcase_add_test(tests, list_is_current_when_shared);
	tcase_add_test(tests, stopped_lister_is_not_waited_for);
}
