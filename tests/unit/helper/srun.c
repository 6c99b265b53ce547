#include "helper/connect/srun.h"

#include "tests/unit/unit.h"

static const struct {
	const char *said, *cause;
} causes[] = {
	{ "", "" },
	{ "srun: unrecognized option\nTry --help\n", "srun: unrecognized option" },
	{ "srun: waiting\nsrun: error: one\nsrun: error: two\n", "srun: error: one" },
	{ "slurmstepd: error: spank\ndevssh: attach=no\r\nsrun: error: exit 1\n",
	  "devssh: attach=no" },
	{ "devssh-resolve: refused\nsrun: error: exit 1\n", "refused" },
	{ "error: couldn't chdir: going to /tmp instead\nerror: execve()\n", "error: execve()" },
};

START_TEST(cause_is_picked_from_the_chatter)
{
	const struct error cause = srun_cause(causes[_i].said);

	ck_assert_str_eq(cause.text, causes[_i].cause);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, cause_is_picked_from_the_chatter, causes);
}
