#include "common/launcher/launcher.h"

#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/slurm/complaint.h"
#include "common/util/fd.h"
#include "tests/unit/unit.h"

static const struct {
	const char *said, *cause;
} causes[] = {
	{ "", "" },
	{ "srun: unrecognized option\nTry --help\n", "srun: unrecognized option" },
	{ "\nsrun: error: one\nsrun: error: two\n", "srun: error: one" },
	{ "error: restart munged with --num-threads=10\nerror: no munged\n", "error: no munged" },
	{ "slurmstepd: error: spank\ndevssh: attach=no\r\ndevssh: more\n", "devssh: attach=no" },
};

START_TEST(cause_is_picked_from_the_chatter)
{
	AUTO_CLOSE int said = fd_from_bytes(causes[_i].said, strlen(causes[_i].said));
	const struct error cause = complaint_read(said);

	ck_assert_str_eq(cause.text, causes[_i].cause);
}
END_TEST

START_TEST(only_our_own_lines_have_a_remedy_to_drop)
{
	static const char slurms[] = "srun: error: denied; account over its limit";
	static const char ours[] = "devssh: denied; ask the admin";
	AUTO_CLOSE int from_slurm = fd_from_bytes(slurms, strlen(slurms));
	AUTO_CLOSE int from_task = fd_from_bytes(ours, strlen(ours));
	const struct error whole = error_cause(complaint_read(from_slurm));
	const struct error cut = error_cause(complaint_read(from_task));

	ck_assert_str_eq(whole.text, slurms);
	ck_assert_str_eq(cut.text, "devssh: denied");
}
END_TEST

static void say(int fd, const char *text)
{
	ck_assert_int_eq(fd_write_all(fd, text, strlen(text)), 0);
}

START_TEST(line_is_found_after_a_prologs_and_what_follows_is_left)
{
	int pair[2];
	struct error err;
	char rest[8] = "";

	ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, pair), 0);

	struct launcher launcher = { .stream = pair[0] };

	ck_assert_int_gt(dprintf(pair[1], "%2000s\n", "a long line"), 0);
	say(pair[1], "from a prolog\nready now\nmore");
	ck_assert_int_eq(launcher_await(&launcher, "ready", 0, &err), 0);
	ck_assert_str_eq(launcher.line.text, "ready now");
	ck_assert_int_eq(read(pair[0], rest, sizeof(rest)), 4);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, cause_is_picked_from_the_chatter, causes);
	tcase_add_test(tests, only_our_own_lines_have_a_remedy_to_drop);
	tcase_add_test(tests, line_is_found_after_a_prologs_and_what_follows_is_left);
}
