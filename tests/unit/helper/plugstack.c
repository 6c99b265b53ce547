#include "common/site/plugstack.h"

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "tests/unit/unit.h"

static const struct {
	const char *text;
	size_t count, settings;
	const char *container;
} stacks[] = {
	{ "", 0, 0, NULL },
	{ "# required spank_devssh.so\nrequired\n", 0, 0, NULL },
	{ "required /devssh/other.so devssh\n", 0, 0, NULL },
	{ "include /nowhere/*\noptional spank_devssh.so", 1, 0, NULL },
	{ "\trequired\t/l/spank_devssh.so a=1  b=2 # c=3\r\nrequired spank_pyxis.so x\n", 1, 2,
	  NULL },
	{ "required /l/spank_pyxis.so x\nrequired spank_devssh.so\n", 1, 0, "spank_pyxis.so" },
	{ "required spank_devssh.so a=1\nrequired spank_devssh.so b=2\n", 2, 1, NULL },
};

START_TEST(stack_is_read)
{
	AUTO_CLOSE int fd = fd_from_bytes(stacks[_i].text, strlen(stacks[_i].text));
	AUTO_PLUGSTACK struct plugstack stack = { 0 };
	struct error err;

	ck_assert_int_eq(plugstack_read(&stack, fd_path(fd).text, &err), 0);
	ck_assert_uint_eq(stack.count, stacks[_i].count);
	ck_assert_uint_eq(stack.settings.count, stacks[_i].settings);
	ck_assert_pstr_eq(stack.container, stacks[_i].container);
}
END_TEST

START_TEST(file_that_includes_itself_is_refused)
{
	AUTO_CLOSE int fd = fd_from_bytes("", 0);
	AUTO_FREE char *line = memory_format("include %d\n", fd);
	AUTO_PLUGSTACK struct plugstack stack = { 0 };
	struct error err;

	ck_assert_int_eq(fd_write_all(fd, line, strlen(line)), 0);
	ck_assert_int_eq(plugstack_read(&stack, fd_path(fd).text, &err), -1);
	ASSERT_CONTAINS(err.text, "the includes never end");
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, stack_is_read, stacks);
	tcase_add_test(tests, file_that_includes_itself_is_refused);
}
