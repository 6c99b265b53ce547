#include "spank/job/process/processes.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/util/child.h"
#include "common/util/clock.h"
#include "tests/unit/unit.h"

#define LISTERS 16
#define ROUNDS 10

static struct processes below_us(void)
{
	return processes_below(getpid());
}

static struct processes (*const listers[])(void) = { processes_list, below_us };
static struct processes (*list)(void);

static bool is_listed(pid_t pid)
{
	AUTO_PROCESSES struct processes all = list();
	const struct process *process = processes_find(&all, pid);

	return process && processes_descends(&all, process, getpid());
}

/* A child that lists processes without end. */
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
	list = listers[_i];
	ck_assert(sees_child_come_and_go());
}
END_TEST

START_TEST(list_is_current_while_others_come_and_go)
{
	pid_t others[LISTERS];

	list = listers[_i];
	for (int i = 0; i < LISTERS; i++) {
		others[i] = fork();
		ck_assert_int_ge(others[i], 0);
		for (int round = 0; others[i] == 0; round++)
			if (round == ROUNDS || !sees_child_come_and_go())
				_exit(round == ROUNDS ? EXIT_SUCCESS : EXIT_FAILURE);
	}
	for (int i = 0; i < LISTERS; i++)
		ck_assert_int_eq(child_wait(others[i]), EXIT_SUCCESS);
}
END_TEST

START_TEST(stopped_child_is_listed)
{
	list = listers[_i];

	const pid_t lister = start_lister();

	ck_assert_int_gt(lister, 0);
	ck_assert(is_listed(lister));
	kill(lister, SIGSTOP);
	ck_assert_int_eq(waitpid(lister, NULL, WUNTRACED), lister);

	const bool listed = is_listed(lister);

	kill(lister, SIGKILL);
	ck_assert(listed);
}
END_TEST

/* Forks from a second thread, and tells the child's pid. */
static void *fork_and_stay(void *out)
{
	const pid_t child = start_lister();

	if (write(*(const int *)out, &child, sizeof(child)) > 0)
		pause();
	return NULL;
}

START_TEST(grandchild_by_another_thread_is_listed)
{
	pid_t grandchild = 0;
	pthread_t thread;
	int ends[2];

	list = listers[_i];
	ck_assert_int_eq(pipe(ends), 0);

	const pid_t child = fork();

	if (child == 0)
		_exit(pthread_create(&thread, NULL, fork_and_stay, &ends[1]) || pause());
	ck_assert_int_eq(read(ends[0], &grandchild, sizeof(grandchild)), sizeof(grandchild));

	const bool listed = is_listed(grandchild);

	kill(grandchild, SIGKILL);
	kill(child, SIGKILL);
	ck_assert(listed);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, list_is_current_alone, listers);
	ADD_TABLE(tests, list_is_current_while_others_come_and_go, listers);
	ADD_TABLE(tests, stopped_child_is_listed, listers);
	ADD_TABLE(tests, grandchild_by_another_thread_is_listed, listers);
}
