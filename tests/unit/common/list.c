#include "common/util/list.h"

#include <errno.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/variables.h"
#include "tests/unit/unit.h"

#define BYTES(text) text, sizeof(text) - 1

static void assert_holds(const struct list *list, char *const *expected)
{
	size_t count = 0;

	for (; expected[count]; count++) {
		ck_assert_uint_gt(list->count, count);
		ck_assert_str_eq(list->items[count], expected[count]);
	}
	ck_assert_uint_eq(list->count, count);
	ck_assert(!list->items || !list->items[count]);
}

static const struct {
	const char *bytes;
	size_t length;
	char *items[4];
} files[] = {
	{ BYTES(""), { NULL } },
	{ BYTES("A=1\0B=2\0"), { "A=1", "B=2" } },
	{ BYTES("A=1\0B=cut"), { "A=1", "B=cut" } },
	{ BYTES("\0x\0\0"), { "", "x", "" } },
	{ BYTES("A=%s%n \n\xff\0"), { "A=%s%n \n\xff" } },
};

START_TEST(file_is_read_and_survives_being_written)
{
	AUTO_CLOSE int file = fd_from_bytes(files[_i].bytes, files[_i].length);
	AUTO_LIST struct list first = { 0 };
	AUTO_LIST struct list second = { 0 };

	ck_assert_int_eq(list_read(&first, file), 0);
	assert_holds(&first, files[_i].items);

	AUTO_CLOSE int copy = list_write(first.items);

	ck_assert_int_eq(list_read(&second, copy), 0);
	assert_holds(&second, files[_i].items);
}
END_TEST

/* A file of NULs is a list of empty strings, each of which costs a pointer too. */
#define ITEMS_MAX (LIST_BYTES_MAX / (1 + sizeof(char *)))

START_TEST(longest_list_is_read_and_emptied)
{
	AUTO_CLOSE int file = fd_from_bytes("", 0);
	AUTO_LIST struct list list = { 0 };

	ck_assert_int_eq(ftruncate(file, ITEMS_MAX), 0);
	ck_assert_int_eq(list_read(&list, file), 0);
	ck_assert_uint_eq(list.count, ITEMS_MAX);
	variables_drop(&list, (const char *const[]){ "", NULL });
	assert_holds(&list, (char *const[]){ NULL });
}
END_TEST

static const off_t too_many_nuls[] = { ITEMS_MAX + 1, LIST_BYTES_MAX, LIST_BYTES_MAX + 1,
				       (off_t)1 << 40 };

START_TEST(file_past_the_limit_is_refused)
{
	AUTO_CLOSE int file = fd_from_bytes("", 0);
	AUTO_LIST struct list list = { 0 };

	ck_assert_int_eq(ftruncate(file, too_many_nuls[_i]), 0);
	ck_assert_int_eq(list_read(&list, file), -1);
	ck_assert_int_eq(errno, EFBIG);
	ck_assert_uint_eq(list.count, 0);
}
END_TEST

static char *const environment[] = { "AB=1", "A=2=3", "EMPTY=", "BARE", "A=again", NULL };

static const struct {
	const char *name, *value;
} lookups[] = {
	{ "A", "2=3" },	  { "AB", "1" }, { "EMPTY", "" },
	{ "BARE", NULL }, { "a", NULL }, { "E", NULL },
};

START_TEST(variable_is_found_by_its_whole_name)
{
	AUTO_LIST struct list list = { 0 };

	list_add_all(&list, environment);
	ck_assert_pstr_eq(variables_get(&list, lookups[_i].name), lookups[_i].value);
}
END_TEST

static const struct {
	const char *name, *value;
	char *items[7];
} changes[] = {
	{ "A", "new", { "AB=1", "EMPTY=", "BARE", "A=new" } },
	{ "A", NULL, { "AB=1", "EMPTY=", "BARE" } },
	{ "C", "", { "AB=1", "A=2=3", "EMPTY=", "BARE", "A=again", "C=" } },
	{ "C", NULL, { "AB=1", "A=2=3", "EMPTY=", "BARE", "A=again" } },
};

START_TEST(setting_a_variable_replaces_every_copy)
{
	AUTO_LIST struct list list = { 0 };

	list_add_all(&list, environment);
	variables_set(&list, changes[_i].name, changes[_i].value);
	assert_holds(&list, changes[_i].items);
}
END_TEST

START_TEST(value_may_come_from_the_list)
{
	AUTO_LIST struct list list = { 0 };

	list_add_all(&list, environment);
	variables_set(&list, "A", variables_get(&list, "A"));
	ck_assert_pstr_eq(variables_get(&list, "A"), "2=3");
}
END_TEST

START_TEST(variables_are_dropped_by_prefix)
{
	AUTO_LIST struct list list = { 0 };

	list_add_all(&list, environment);
	variables_drop(&list, (const char *const[]){ "A=", "EM", NULL });
	assert_holds(&list, (char *const[]){ "AB=1", "BARE", NULL });
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, file_is_read_and_survives_being_written, files);
	tcase_add_test(tests, longest_list_is_read_and_emptied);
	ADD_TABLE(tests, file_past_the_limit_is_refused, too_many_nuls);
	ADD_TABLE(tests, variable_is_found_by_its_whole_name, lookups);
	ADD_TABLE(tests, setting_a_variable_replaces_every_copy, changes);
	tcase_add_test(tests, value_may_come_from_the_list);
	tcase_add_test(tests, variables_are_dropped_by_prefix);
}
